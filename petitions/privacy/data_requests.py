"""A data-subject request. Filing one grants no reading: each record goes to the prosecutors who own it."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from stdnum.br import cpf as cpf_number

from petitions.intake import amendment
from petitions.lib.errors import Conflict, Refusal
from petitions.ml.text import find_identifiers
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.privacy.models import DataRequest, RequestedRecord
from petitions.privacy.subjects import Subject, alias_in, aliases_by_cpf, records_of, subject_of
from petitions.records import covering, history, secrecy
from petitions.records.models import Identity, Petition

FILED = audit.action("data_request.filed", _("Filed a data-subject request"))
CLOSED = audit.action("data_request.closed", _("Closed a data-subject request"))
RECTIFIED = audit.action("petition.rectified", _("Rectified it at the person's request"))
KEPT = audit.action("petition.request_declined", _("Left it as it is after a data-subject request"))

Answer = RequestedRecord.Answer


def file(user: User, name: str, cpf: str, reason: str, received: date | None = None) -> DataRequest:
    user.require(Role.ADMINISTRATOR, Role.PROSECUTOR)
    if (name or not cpf) and not Subject(name, "").names:
        raise Refusal(_("Give the person's full name, their CPF, or both."))
    if not reason.strip():
        raise Refusal(_("Give a reason."))
    if (received := received or timezone.localdate()) > timezone.localdate():
        raise Refusal(_("The date of the request cannot be in the future."))
    cpf = cpf and cpf_number.format(cpf)
    request = DataRequest(name=name, cpf=cpf, reason=reason, received=received, filed_by=user)
    aliases, records = _search(request)  # before the transaction, which would hold other writers up
    with transaction.atomic():
        request.save()
        add_aliases(request, aliases)
        RequestedRecord.objects.bulk_create(records)
        audit.record(user, FILED, request=request.pk)
    return request


def search_again(request: DataRequest) -> None:
    """Add the records that have arrived since it was filed, or that a new alias finds."""
    aliases, records = _search(request)
    with transaction.atomic():
        add_aliases(request, aliases)
        RequestedRecord.objects.bulk_create(records, ignore_conflicts=True)


def add_aliases(request: DataRequest, aliases: list[list[str]]) -> None:
    request.refresh_from_db(from_queryset=DataRequest.objects.select_for_update())
    if request.person:  # or `forget_if_done` has run meanwhile
        request.aliases = sorted(map(list, {*map(tuple, request.aliases + aliases)}))
        request.save(update_fields=["aliases"])


@transaction.atomic
def close(user: User, request_id: int) -> None:
    """The person has had their answer. Records that still await a prosecutor go on waiting."""
    request = get_object_or_404(filed_for(user).select_for_update(of=["self"]), pk=request_id)
    if request.closed is None:
        request.closed, request.reason = timezone.now(), _without_names(request.reason, subject_of(request))
        request.save()
        audit.record(user, CLOSED, request=request.pk)
        forget_if_done(request.pk)


def filed_for(user: User) -> QuerySet[DataRequest]:
    """Administrators share their requests. A prosecutor's is private: it may come from a secret case."""
    mine = Q(filed_by=user)
    if user.has_role(Role.ADMINISTRATOR):
        mine |= Q(filed_by__is_administrator=True, filed_by__is_prosecutor=False)
    return DataRequest.objects.filter(mine)


def answerable_by(user: User) -> QuerySet[RequestedRecord]:
    records = RequestedRecord.objects.filter(Petition.objects.decidable_by(user).as_exists())
    return records.filter(Q(request__closed=None) | Q(answer="")).select_related("request", "petition__unit")


def pending_for(user: User) -> QuerySet[RequestedRecord]:
    return answerable_by(user).filter(answer="")


def shown_to_filer(user: User, request: DataRequest) -> QuerySet[RequestedRecord]:
    """Where the person's own petitions are, if neither secret nor withheld, nor found through one that may be."""
    plain = Q(own=True, by_alias=False, petition__secret=False, petition__identity=Identity.IDENTIFIED)
    known = Petition.objects.known_to(user).as_exists()
    return RequestedRecord.objects.filter(plain, known, request=request).select_related("petition__unit")


def log_shown(user: User, records: Iterable[RequestedRecord], action: str) -> None:
    """Showing a withheld petitioner's record under their request reveals who they are."""
    for record in records:
        audit.record(user, action, record.petition_id)
        if record.own:
            log_revealing(user, record)


def log_revealing(user: User, record: RequestedRecord) -> None:
    """Once for each prosecutor and request, if the petition has anything covered."""
    number = record.request_id
    earlier = audit.entries_by(user, [record.petition_id], secrecy.REVEALED).filter(details__request=number)
    if record.petition.has_covered_text and not earlier.exists():
        reason = _("Data-subject request %(number)s") % {"number": number}
        history.log(user, secrecy.REVEALED, record.petition, reason, request=number)


def lock(user: User, record_id: int) -> RequestedRecord:
    user.require(Role.PROSECUTOR)
    petition_id = get_object_or_404(answerable_by(user), pk=record_id).petition_id
    Petition.objects.decidable_by(user).lock(petition_id)
    return get_object_or_404(answerable_by(user), pk=record_id)  # again: a colleague may have just answered


def require_unredacted(record: RequestedRecord) -> None:
    if record.petition.redacted:
        raise Refusal(_("This record was already redacted."))


def require_own(record: RequestedRecord) -> None:
    """Someone who is only named in a petition may be the very person it reports."""
    if not record.own:
        raise Refusal(_("This is another person's petition."))
    require_unredacted(record)


def record_answer(user: User, record: RequestedRecord, answer: str, action: str, reason: str) -> None:
    """Its reason joins the petition's history, so it must name neither the person nor the petitioner."""
    request, petition = record.request, record.petition
    reason = _without_names(reason, subject_of(request, alias_in(petition)))
    history.log_with_reason(user, action, petition, reason, request=request.pk)
    record.answer = answer
    record.save(update_fields=["answer", "copied"])
    forget_if_done(request.pk)


@transaction.atomic
def rectify(user: User, record_id: int, revision: int, reason: str, **fields: Any) -> None:
    record = lock(user, record_id)
    require_own(record)
    stored = vars(record.petition)
    # This form shows what is covered, so `amend` would take every value in it for a correction.
    edited = {name: new for name, new in fields.items() if new.splitlines() != stored[name].splitlines()}
    record.petition = amendment.amend(user, record.petition_id, revision, **edited)
    record_answer(user, record, Answer.RECTIFIED, RECTIFIED, reason)


@transaction.atomic
def keep(user: User, record_id: int, reason: str) -> None:
    """It is a namesake's, or the law requires that it stay."""
    record = lock(user, record_id)
    if record.answer:
        raise Conflict(_("This record was already answered: %s.") % record.get_answer_display())
    record_answer(user, record, Answer.KEPT, KEPT, reason)


def forget_if_done(request_id: int) -> None:
    """Erase who made a closed request, once no prosecutor and no worker needs to know."""
    request = DataRequest.objects.select_for_update().get(pk=request_id)
    if request.closed and not request.records.filter(Q(answer="") | Q(erasures__copies_deleted=False)).exists():
        request.name, request.cpf, request.aliases = "", "", []
        request.save()


def _search(request: DataRequest) -> tuple[list[list[str]], list[RequestedRecord]]:
    aliases = aliases_by_cpf(request.cpf)
    found = records_of(subject_of(request, *aliases))
    own = Petition.objects.filter(pk__in=[pk for pk in found if found[pk]]).values_list("pk", "name", "cpf")
    typed = Subject(request.name, request.cpf)
    direct = {pk for pk, name, cpf in own if typed.is_petitioner(name, cpf)}
    return aliases, [
        RequestedRecord(request=request, petition_id=pk, own=is_own, by_alias=is_own and pk not in direct)
        for pk, is_own in found.items()
    ]


def _without_names(text: str, subject: Subject) -> str:
    """Anyone's name is covered, since a request by CPF alone may never have learned the person's."""
    return covering.overwrite(text, subject.find_in(text) + find_identifiers(text))
