"""Subsonic's replies, which a client asks for as XML, JSON or JSONP."""

import json
import re
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from defusedxml.ElementTree import fromstring

from segue.core.http import Json

ROOT = "subsonic-response"
NAMESPACE = "http://subsonic.org/restapi"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def written(reply: Json, format: str, callback: str) -> tuple[bytes, str]:
    """A reply's bytes, and their media type."""
    if format == "json":
        return json.dumps({ROOT: reply}).encode(), "application/json"
    if format == "jsonp":
        return f"{callback}({json.dumps({ROOT: reply})})".encode(), "application/javascript"
    root = Element(ROOT, xmlns=NAMESPACE)
    _fill(root, reply)
    return tostring(root, "UTF-8", xml_declaration=True), "application/xml"


def is_success(body: bytes) -> bool:
    """Of a reply in any format. A refusal comes as HTTP 200 too."""
    with suppress(ValueError, SyntaxError, LookupError, TypeError):
        if body.lstrip().startswith(b"<"):
            return bool(fromstring(body).get("status") == "ok")
        document = json.loads(body[body.index(b"{") : body.rindex(b"}") + 1])
        return bool(document[ROOT]["status"] == "ok")
    return False


def _fill(element: Element, record: Json) -> None:
    """A plain value is an attribute. A record, or each item of a list, is a child."""
    for name, value in record.items():
        if isinstance(value, list | dict):
            for item in value if isinstance(value, list) else [value]:
                child = SubElement(element, name)
                if isinstance(item, dict):
                    _fill(child, item)
                else:
                    child.text = _text(item)
        elif value is not None:
            element.set(name, _text(value))


def _text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else _NOT_IN_XML.sub("", str(value))
