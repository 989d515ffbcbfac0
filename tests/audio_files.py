"""The bytes of small audio files with the tags that a test needs."""

import struct
import subprocess

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)
JPEG = b"\xff\xd8\xff\xe0 the start of a picture"
_SILENCE = (b"\xff\xfb\x10\x00" + bytes(100)) * 8


def flac(*tags, seconds=200):
    format = 44_100 << 44 | 1 << 41 | 15 << 36 | seconds * 44_100
    stream = bytes(10) + format.to_bytes(8) + bytes(16)
    block = struct.pack("<II", 0, len(tags))
    block += b"".join(struct.pack("<I", len(tag.encode())) + tag.encode() for tag in tags)
    return b"fLaC\0\0\0\x22" + stream + b"\x84" + len(block).to_bytes(3) + block


def id3(*frames, version=4):
    """Each frame is its name and its text, or its bytes."""

    def size(content, bits):
        return bytes(len(content) >> bits * place & 2**bits - 1 for place in (3, 2, 1, 0))

    body = b""
    for name, content in frames:
        data = b"\3" + content.encode() if isinstance(content, str) else content
        body += name.encode() + size(data, 7 if version == 4 else 8) + bytes(2) + data
    return b"ID3" + bytes([version, 0, 0]) + size(body, 7) + body


def mp3(*frames, version=4):
    return id3(*frames, version=version) + _SILENCE


def ape_tag(**tags):
    items = b"".join(
        struct.pack("<II", len(text.encode()), 0) + name.encode() + b"\0" + text.encode()
        for name, text in tags.items()
    )
    return items + b"APETAGEX" + struct.pack("<III12x", 2000, len(items) + 32, len(tags))


def dsf(tag):
    """One block of silence, 0.01 seconds long."""
    format = b"fmt " + struct.pack("<QIIIIIIQII", 52, 1, 0, 1, 1, 2_822_400, 1, 32_768, 4096, 0)
    sound = format + b"data" + struct.pack("<Q", 12 + 4096) + b"\x69" * 4096
    return b"DSD " + struct.pack("<QQQ", 28, 28 + len(sound + tag), 28 + len(sound)) + sound + tag


def encode(path, seconds, *options, artist="Band"):
    """Have ffmpeg write a tone, whose title is the file's name."""
    tags = ["-metadata", f"title={path.stem}", "-metadata", f"artist={artist}"]
    tone = ["-f", "lavfi", "-i", f"sine=duration={seconds}"]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *tone, *tags, *options, path], check=True)
