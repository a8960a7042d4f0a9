"""Audio in a format that every browser plays, and a frame of a video."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer
from PIL import Image

from petitions.documents.result import Unreadable

# Among FFmpeg's other formats are playlists, which would make it open the files and addresses that they name.
OPTIONS = {"format_whitelist": "aac,amr,asf,avi,flac,matroska,mov,mp3,ogg,wav", "protocol_whitelist": "none"}


def as_mp3(data: bytes) -> bytes:
    with _opened(data) as source, av.open(file := io.BytesIO(), "w", "mp3", {"id3v2_version": "0"}) as target:
        stream = target.add_stream(
            "libmp3lame", 22_050, {"compression_level": "7"}, layout="mono", bit_rate=48_000
        )
        for frame in source.decode(audio=0):
            frame.pts = None  # a recording that was paused has gaps
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    if not file.getvalue():
        raise Unreadable
    return file.getvalue()


def still(data: bytes) -> Image.Image | None:
    with _opened(data) as source:
        if not source.streams.video:
            return None
        source.streams.video[0].codec_context.thread_count = 1
        frame = next(source.decode(video=0), None)
        return frame.to_image().rotate(frame.rotation, expand=True) if frame else None


@contextmanager
def _opened(data: bytes) -> Iterator[InputContainer]:
    try:
        with av.open(io.BytesIO(data), "r", container_options=OPTIONS) as source:
            yield source
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise Unreadable from error
