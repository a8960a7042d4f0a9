import io

import av
import pytest
from django.urls import reverse
from PIL import ExifTags, Image
from playwright.sync_api import expect

from petitions.demo.evidence import hum
from petitions.documents import extraction, previews
from petitions.intake.previews import make_previews
from petitions.lib.errors import Refusal
from petitions.lib.filetypes import Kind
from petitions.lib.isolation import TimedOut
from petitions.office.models import AuditEntry, Role
from petitions.privacy import tables
from petitions.privacy.secrecy import reveal_identity
from petitions.records.models import Attachment, Identity
from petitions.storage.models import FileChunk
from tests.browser import reviewing, violations
from tests.conftest import pass_screening
from tests.documents.samples import pdf, picture


@pytest.fixture
def previewed(in_process, with_files):
    def make(files, **fields):
        petition = with_files(files, **fields)
        for _file in files:
            make_previews()
        pass_screening(petition)
        return petition, *petition.attachments.order_by("pk")

    return make


def recording(format, codec, *, video=False):
    with av.open(file := io.BytesIO(), "w", format) as target:
        target.metadata["artist"] = target.metadata["title"] = "Zuleica"
        if video:
            stream = target.add_stream(codec, width=64, height=48)
            frames = [av.VideoFrame.from_image(Image.new("RGB", (64, 48)))]
        else:
            stream, frames = target.add_stream(codec, 48_000), av.open(io.BytesIO(hum(1))).decode()
        for frame in [*frames, None]:
            target.mux(stream.encode(frame))
    assert b"Zuleica" in file.getvalue()
    return file.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "HEIF", "PNG", "WEBP"])
def test_a_photos_preview_is_upright_and_has_no_metadata(format):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Artist: "Zuleica", ExifTags.Base.Orientation: 6})
    Image.new("RGB", (96, 64)).save(file := io.BytesIO(), format, exif=exif.tobytes(), comment="Zuleica")
    assert b"Zuleica" in file.getvalue()
    content = previews.make(file.getvalue(), Kind.PICTURE).content
    shown = Image.open(io.BytesIO(content))
    assert (shown.format, shown.size, dict(shown.getexif())) == (
        "JPEG",
        (64, 96),
        {},
    ) and b"Zuleica" not in content


@pytest.mark.parametrize(("format", "codec", "kind"), [("ogg", "libopus", Kind.AUDIO), ("mp4", "aac", Kind.VIDEO)])
def test_a_voice_note_becomes_an_mp3_with_no_metadata(format, codec, kind):
    preview = previews.make(recording(format, codec), kind)
    assert preview.kind == Kind.AUDIO and b"Zuleica" not in preview.content
    played = av.open(io.BytesIO(preview.content))
    assert played.format.name == "mp3" and played.duration / av.time_base == pytest.approx(1, abs=0.2)


def test_a_video_shows_its_first_frame():
    preview = previews.make(recording("mp4", "mpeg4", video=True), Kind.VIDEO)
    assert Image.open(io.BytesIO(preview.content)).size == (64, 48)


def test_a_playlist_posing_as_audio_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(hum(1))
    with pytest.raises(Refusal):
        previews.make(b"ffconcat version 1.0\nfile other.wav\n", Kind.AUDIO)


def test_pages_and_parts_are_served_within_scope_and_audited(
    previewed, client_for, prosecutor, make_user, other_unit
):
    files = {"a.pdf": pdf("Um.", "Dois."), "a.wav": hum(1), "b.jpg": b"\xff\xd8\xff"}
    petition, *stored = previewed(files)
    document, sound, damaged = (reverse("attachment_preview", args=[each.pk]) for each in stored)
    client = client_for(prosecutor)
    first, second, third = (client.get(document, {"pagina": page}) for page in (1, 2, 3))
    assert first["Content-Type"] == second["Content-Type"] == "image/jpeg" and first.content != second.content
    assert third.status_code == client.get(damaged).status_code == 404
    part = client.get(sound, headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, client.get(sound).content[10:20])
    assert AuditEntry.objects.get(action="read.attachment_preview").petition_id == petition.pk

    stranger = client_for(make_user(Role.PROSECUTOR, units=[other_unit]))
    for name in ("attachment_preview", "attachment_viewer", "attachment_status"):
        assert stranger.get(reverse(name, args=[stored[0].pk])).status_code == 404


@pytest.mark.parametrize(("identity", "before"), [(Identity.WITHHELD, 409), (Identity.ANONYMOUS, 200)])
def test_previews_and_names_are_guarded_like_the_identity(
    previewed, client_for, clerk, prosecutor, identity, before
):
    def statuses(user):
        names = ("attachment_preview", "attachment_viewer")
        return {client_for(user).get(reverse(name, args=[photo.pk])).status_code for name in names}

    petition, photo = previewed({"rg-de-marlene.jpg": picture()}, identity=identity, name="Zuleica")
    assert (statuses(clerk), statuses(prosecutor)) == ({409}, {before})
    for url in (petition.get_absolute_url(), reverse("attachment_status", args=[photo.pk])):
        page = client_for(prosecutor).get(url).text
        assert "Anexo 1" in page and "marlene" not in page and "/previa/" not in page
    reveal_identity(prosecutor, petition.pk, "Para ouvir a noticiante.")
    assert (statuses(clerk), statuses(prosecutor)) == ({409}, {200})


@pytest.mark.parametrize(("timeouts", "pages"), [(2, 1), (3, 0)])
def test_a_preview_that_runs_out_of_time_is_tried_three_times(in_process, with_files, timeouts, pages):
    def time_out(*arguments):
        raise TimedOut("Demorou.")

    with_files({"a.jpg": picture()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(extraction, "preview", time_out)
        for _time in range(timeouts):
            make_previews()
    make_previews()
    assert Attachment.objects.values_list("previewed", "pages").get() == (True, pages)


def test_erasing_a_file_erases_its_preview(previewed):
    previewed({"a.jpg": picture()})
    assert FileChunk.objects.count() == 2
    tables.delete_with_files(Attachment.objects.all())
    assert not FileChunk.objects.exists()


@pytest.mark.once
def test_files_open_beside_the_account_in_the_queue(previewed, page_for, prosecutor):
    petition, *_files = previewed({"laudo.pdf": pdf("Um.", "Dois."), "voz.wav": hum(1)})
    page = page_for(prosecutor)
    page.goto(reverse("queue"))
    reviewing(page, petition)
    for shown in ("1/2", "2/2"):
        page.keyboard.press(".")
        expect(page.locator("#viewer")).to_contain_text(shown)
    assert (
        page.locator("#viewer img").evaluate("async image => (await image.decode(), image.naturalWidth)") == 1600
    )
    account, viewer = (page.locator(each).bounding_box() for each in ("#account", "#viewer"))
    assert account["x"] + account["width"] <= viewer["x"] and violations(page) == []
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    assert page.locator("audio").evaluate("async audio => (await audio.play(), audio.duration)") > 0.9
