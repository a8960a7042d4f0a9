from django.forms.models import model_to_dict
from django.urls import reverse

from petitions.office.models import AuditEntry, Office


def test_settings_apply_from_now_on(submit, office, make_petition):
    earlier = make_petition()
    submit("office_settings", **model_to_dict(office) | {"deadline_days": 15})
    earlier.refresh_from_db()
    assert (earlier.days_left, make_petition().days_left) == (30, 15)
    assert AuditEntry.objects.get(action="office.changed").details["changes"] == {"deadline_days": ["30", "15"]}


def test_a_value_out_of_range_is_not_saved(submit, office):
    assert "field-error" in submit("office_settings", **model_to_dict(office) | {"blind_percent": 101})
    assert Office.get().blind_percent == office.blind_percent


def test_a_new_phrase_flags_the_next_petition_and_the_trail_shows_just_that_line(submit, office, make_petition):
    typed = f"{office.urgent_phrases}\nbarragem + rach*".replace("\n", "\r\n")
    submit("phrases", urgent_phrases=typed, secret_phrases=office.secret_phrases.replace("\n", "\r\n"))
    assert make_petition("A BARRAGEM do sítio está rachando.").urgent
    changes = AuditEntry.objects.get(action="office.changed").details["changes"]
    assert changes == {"urgent_phrases": ["", "barragem + rach*"]}


def test_a_malformed_phrase_is_named_and_the_list_is_kept(submit, office):
    assert "“m*”" in submit("phrases", urgent_phrases="socorro\nm*", secret_phrases="")
    assert Office.get().urgent_phrases == office.urgent_phrases


def test_a_text_is_tried_against_unsaved_lists(admin, office):
    def tried(text):
        return admin.post(reverse("phrases_try"), {"urgent_phrases": "barragem + rach*", "text": text}).text

    assert "barragem + rach*" in tried("a barragem rachou")
    assert "Nenhuma expressão" in tried("a barragem secou")
    assert Office.get().urgent_phrases == office.urgent_phrases


def test_the_test_message(submit, settings, mailoutbox, administrator):
    settings.MAIL_IS_SET_UP = True
    assert "foi enviada" in submit("mail_try")
    assert mailoutbox[0].to == [administrator.email]
