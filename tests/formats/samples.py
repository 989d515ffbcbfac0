"""A small file in each format. Each lists "Jóga" by Björk, then "Song 2" by Blur."""

import json
import plistlib

SONGS = [("Björk", "Jóga"), ("Blur", "Song 2")]
MBID = "9f3c1a52-7b1e-4c0a-8d55-0a1b2c3d4e5f"


def lines(header, row):
    return header + "".join(row.format(a=a, t=t, i=i) + "\n" for i, (a, t) in enumerate(SONGS, 1))


def records(make):
    return [make(artist, title, i) for i, (artist, title) in enumerate(SONGS, 1)]


def deezer(**more):
    return records(
        lambda a, t, i: {"id": i, "title": t, "artist": {"name": a}, "type": "track", **more}
    )


_LISTENS = records(
    lambda a, t, i: {
        "listened_at": 1_600_000_000 + 300 * i,
        "track_metadata": {"artist_name": a, "track_name": t, "mbid_mapping": None},
    }
)
_SCROBBLES = records(
    lambda a, t, i: {"artist": {"#text": a}, "name": t, "date": {"uts": str(1_600_000_000 + i)}}
)
_ITUNES_ROW = "{t}\t{a}\t\tAlbum\t\tPop\t99\t200\t1\t1\t{i}\t9\t1997\tx\tx\t256\t44100\t\tAAC"

PLAYLISTS = {
    "M3U": lines("#EXTM3U\n", "#EXTINF:200,{a} - {t}\n{i}.mp3"),
    "PLS": lines("[playlist]\n", "File{i}={i}.mp3\nTitle{i}={a} - {t}\nLength{i}=200"),
    "artist and title lines": lines("", "{i}. {a} – {t}"),
    "artist and title lines, with by": lines("", "[0{i}:00] {t} by {a}"),
    "M3U, from VirtualDJ": lines("", "#EXTVDJ:<artist>{a}</artist><title>{t}</title>\n{i}.mp3"),
    "CUE sheet": lines(
        'PERFORMER "A DJ"\nFILE "set.wav" WAVE\n',
        '  TRACK 0{i} AUDIO\n    TITLE "{t}"\n    PERFORMER "{a}"\n    INDEX 01 0{i}:00:00',
    ),
    "WPL or ZPL": lines(
        '<?zpl version="2.0"?>\n<smil><head><title>Mix</title></head><body><seq>\n',
        '<media src="..\\{i}.wma" trackArtist="{a}" trackTitle="{t}" duration="200000"/>',
    )
    + "</seq></body></smil>",
    "Traktor NML": lines(
        '<NML VERSION="19"><COLLECTION>\n',
        '<ENTRY ARTIST="{a}" TITLE="{t}"><LOCATION VOLUME="C:" DIR="/:M/:" FILE="{i}"/></ENTRY>',
    )
    + lines(
        '</COLLECTION><PLAYLISTS><NODE NAME="$ROOT"><SUBNODES><NODE NAME="Mix"><PLAYLIST>\n',
        '<ENTRY><PRIMARYKEY TYPE="TRACK" KEY="C:/:M/:{i}"/></ENTRY>',
    )
    + "</PLAYLIST></NODE></SUBNODES></NODE></PLAYLISTS></NML>",
    "XSPF": lines(
        '<x:playlist xmlns:x="http://xspf.org/ns/0/"><x:creator>Me</x:creator><x:trackList>',
        "<x:track><x:creator>{a}</x:creator><x:title>{t}</x:title></x:track>",
    )
    + "</x:trackList></x:playlist>",
    "JSPF": {"playlist": {"track": records(lambda a, t, i: {"creator": a, "title": t})}},
    "iTunes XML": plistlib.dumps(
        {
            "Tracks": dict(records(lambda a, t, i: (str(i), {"Artist": a, "Name": t}))),
            "Playlists": [
                {"Name": "Bibliothek", "Master": True, "Playlist Items": [{"Track ID": 2}]},
                {"Name": "Mix", "Playlist Items": [{"Track ID": 1}, {"Track ID": 2}]},
                {"Name": "Empty"},
            ],
        }
    ).decode(),
    "iTunes text": lines("Name\tArtist\tComposer\tTime\tKind\n", "{t}\t{a}\t\t200\tAAC audio"),
    "iTunes text, translated": lines(
        "\t".join(f"Spalte {c}" for c in "abcdefghijklmnopqrs") + "\n", _ITUNES_ROW
    ),
    "Rekordbox XML": lines(
        "<DJ_PLAYLISTS><COLLECTION>",
        '<TRACK TrackID="{i}" Artist="{a}" Name="{t}" Location="{i}"/>',
    )
    + '</COLLECTION><PLAYLISTS><NODE Type="0" Name="ROOT"><NODE Type="0" Name="Sets">'
    '<NODE Type="1" KeyType="1" Name="Mix"><TRACK Key="1"/><TRACK Key="2"/></NODE>'
    "</NODE></NODE></PLAYLISTS></DJ_PLAYLISTS>",
    "Rekordbox text": lines("#\tArtist\tTime\tTrack Title\n", "{i}\t{a}\t03:20\t{t}"),
    "Exportify": lines("Track URI,Track Name,Artist Name(s)\n", "spotify:track:{i},{t},{a}"),
    "Exportify, translated": lines(
        ",".join(f"列{c}" for c in "abcdefghijklmnopqrs") + "\n",
        "spotify:track:{i},{t},spotify:artist:{i},{a},,Album,,,1997,,1,1,200000,,false,5,,,",
    ),
    "TuneMyMusic": lines("Track name,Artist name,Playlist name,Type\n", "{t},{a},Mix,Playlist"),
    "Soundiiz": lines("sep=;\ntitle;artist;isrc;duration;addedDate\n", "{t};{a};;225s;"),
    "Spotify playlists": {
        "playlists": [
            {
                "name": "Mix",
                "lastModifiedDate": "2024-01-02",
                "items": [
                    {"track": None, "localTrack": {"uri": "spotify:local:Bj%C3%B6rk::J%C3%B3ga:1"}},
                    {"track": None, "episode": {"episodeName": "Talk"}},
                    {"track": {"artistName": "Blur", "trackName": "Song 2"}},
                ],
            }
        ]
    },
    "Deezer playlist": {"title": "Mix", "error": [], "tracks": {"data": deezer()}},
    "Art of the Mix": [
        {
            "mix_id": 7,
            "category": "Indie",
            "timestamp": "2001-06-13T00:00:00",
            "user": {"name": "someone"},
            "playlist": records(lambda a, t, i: [[a, t], None]),
        }
    ],
    "Million Playlist slice": {
        "playlists": [
            {
                "pid": 0,
                "tracks": records(
                    lambda a, t, i: {"track_uri": f"u:{i}", "artist_name": a, "track_name": t}
                ),
            }
        ]
    },
    "table": lines("playlist,position,artist,title,date\n", "Mix,{i},{a},{t},2021-03-14"),
    "table, in JSON": records(lambda a, t, i: {"playlist": 1, "artist": a, "title": t}),
}

HISTORIES = {
    "Spotify history": records(
        lambda a, t, i: {
            "endTime": f"2020-09-13 12:3{i}",
            "artistName": a,
            "trackName": t,
            "msPlayed": 60_000,
        }
    ),
    "Spotify extended history": records(
        lambda a, t, i: {
            "ts": f"2020-09-13T12:3{i}:00Z",
            "ms_played": 60_000,
            "ip_addr": "192.0.2.1",
            "master_metadata_album_artist_name": a,
            "master_metadata_track_name": t,
        }
    ),
    "Last.fm CSV": lines("", "{a},Album,{t},13 Sep 2020 12:3{i}"),
    "Last.fm CSV, with uts": lines("uts,utc_time,artist,track\n", '160000000{i},"x, y",{a},{t}'),
    "Last.fm JSON": {"recenttracks": {"track": _SCROBBLES}},
    "Last.fm JSON, in pages": [{"track": [scrobble]} for scrobble in _SCROBBLES],
    "ListenBrainz listens": "\n".join(map(json.dumps, _LISTENS)),
    "ListenBrainz listens, from the API": {"payload": {"listens": _LISTENS}},
    "Maloja": {
        "scrobbles": records(
            lambda a, t, i: {"time": 1_600_000_000 + i, "track": {"artists": [a], "title": t}}
        )
    },
    "Koito": {
        "listens": records(
            lambda a, t, i: {
                "listened_at": f"2020-09-13T12:3{i}:00Z",
                "track": {"aliases": [{"alias": "Other"}, {"alias": t, "is_primary": True}]},
                "artists": [{"aliases": [{"alias": a, "is_primary": True}]}],
            }
        )
    },
    "Rockbox": lines("#AUDIOSCROBBLER/1.1\n#TZ/UTC\n", "{a}\t\t{t}\t{i}\t200\tL\t160000{i}000\t"),
    "Apple Play Activity": lines(
        "Artist Name,Content Name,End Reason Type,Event Start Timestamp,"
        "Play Duration Milliseconds,Client IP Address\n",
        "{a},{t},NATURAL_END_OF_TRACK,2020-09-13T12:3{i}:00.000Z,60000,192.0.2.1",
    ),
    "Apple Daily Tracks": lines(
        "Date Played,Hours,Play Count,Track Description\n", '20200913,"{i}, 9",1,{a} - {t}'
    ),
    "YouTube Takeout": records(
        lambda a, t, i: {
            "header": "YouTube Music",
            "title": f"Watched {t}" if i == 1 else f"{a} - {t} (Official Video) angesehen",
            "subtitles": [{"name": f"{a} - Topic" if i == 1 else f"{a}VEVO"}],
            "time": f"2020-09-13T12:3{i}:00.5Z",
        }
    ),
    "Deezer history": {"data": deezer(timestamp=1_600_000_000)},
}

PATHS_ONLY = {
    "Jellyfin playlist": lines(
        "<Item><LocalTitle>Mix</LocalTitle><PlaylistItems>\n",
        "<PlaylistItem><Path>/music/{a}/{t}.mp3</Path></PlaylistItem>",
    )
    + "</PlaylistItems><PlaylistMediaType>Audio</PlaylistMediaType></Item>",
    "Rhythmbox playlists": lines(
        '<rhythmdb-playlists><playlist name="Mix" type="static">\n',
        "<location>file:///music/{a}/{t}.mp3</location>",
    ).replace("Song 2", "Song%202")
    + "</playlist></rhythmdb-playlists>",
}

TEXTS = {
    name: content if isinstance(content, str) else json.dumps(content, indent=1, ensure_ascii=False)
    for name, content in (PLAYLISTS | PATHS_ONLY | HISTORIES).items()
}
