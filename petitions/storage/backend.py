"""Files live in the database, so that workers need no shared folder and a backup is one snapshot."""

from tempfile import SpooledTemporaryFile

from django.core.files import File
from django.core.files.storage import Storage
from django.db.models import Sum
from django.db.models.functions import Length

from petitions.storage.models import FileChunk

CHUNK_BYTES = 2**20


class DatabaseStorage(Storage):
    def _save(self, name: str, content: File) -> str:
        # Chunks commit one by one, so that a large file holds no other writer up. The first goes in
        # last: a file exists only when it is whole.
        self.delete(name)
        chunks = enumerate(content.chunks(CHUNK_BYTES))
        _, first = next(chunks, (0, b""))
        for position, data in chunks:
            FileChunk.objects.create(name=name, position=position, data=data)
        FileChunk.objects.create(name=name, position=0, data=first)
        return name

    def _open(self, name: str, mode: str = "rb") -> File:
        if not self.exists(name):
            raise FileNotFoundError(name)
        copy = SpooledTemporaryFile(max_size=8 * CHUNK_BYTES)  # noqa: SIM115 (the caller closes it)
        chunks = FileChunk.objects.filter(name=name).order_by("position").values_list("data", flat=True)
        copy.writelines(chunks.iterator(chunk_size=8))
        copy.seek(0)
        return File(copy, name)

    def exists(self, name: str) -> bool:
        return FileChunk.objects.filter(name=name, position=0).exists()

    def delete(self, name: str) -> None:
        FileChunk.objects.filter(name=name).delete()

    def size(self, name: str) -> int:
        return FileChunk.objects.filter(name=name).aggregate(size=Sum(Length("data"), default=0))["size"]
