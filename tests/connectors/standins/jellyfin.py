"""Jellyfin's list of tracks, in short pages."""

from tests.connectors.standins.base import Reply, StandIn


class Jellyfin(StandIn):
    def __init__(self, songs):
        super().__init__()
        self.clock = 0
        """Goes up with each request. An item is saved at its `DateLastSaved`."""
        self.items = [
            {
                "Id": f"{i:032x}",
                "Name": s["title"],
                "Artists": [s["artist"]],
                "ArtistItems": [{"Name": s["artist"], "Id": s["artist"].encode().hex()}],
                "ParentId": "music" if i < 30 else "sounds",
                "RunTimeTicks": 2 * 10**9,
            }
            for i, s in enumerate(songs)
        ]

    def answer(self, request):
        if request.headers.get("Authorization") != 'MediaBrowser Token="key"':
            return Reply(status=401)
        self.clock += 1
        if request.path == "/GetUtcTime":
            return {"RequestReceptionTime": str(self.clock)}
        if request.path == "/Library/MediaFolders":
            names = {item["ParentId"] for item in self.items}
            return {"Items": [{"Id": n, "Name": n, "CollectionType": "music"} for n in names]}
        start, parent = int(request.get("startIndex")), request.get("parentId")
        items = [item for item in self.items if parent in (None, item["ParentId"])]
        since = int(request.get("minDateLastSaved", 0))
        items = [item for item in items if item.get("DateLastSaved", 0) >= since]
        return {"Items": items[start : start + 9], "TotalRecordCount": len(items)}
