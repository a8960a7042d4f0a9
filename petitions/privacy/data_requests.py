"""A data-subject request. Filing one grants no reading: each record goes to the prosecutors who own it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from stdnum.br import cpf as cpf_number

from petitions.intake import amendment
from petitions.lib.errors import Refusal
from petitions.office import audit
from petitions.office.models import Role, User
from petitions.privacy import secrecy
from petitions.privacy.models import DataRequest, RequestedRecord
from petitions.privacy.subjects import Person, records_of, words_of
from petitions.privacy.withholding import blank_out
from petitions.records import history
from petitions.records.models import Identity, Petition

FILED = audit.action("data_request.filed", _("Filed a data-subject request"))
CLOSED = audit.action("data_request.closed", _("Closed a data-subject request"))
RECTIFIED = audit.action("petition.rectified", _("Rectified it at the person's request"))
KEPT = audit.action("petition.request_declined", _("Left it as it is after a data-subject request"))

Answer = RequestedRecord.Answer


def file(user: User, name: str, cpf: str, reason: str) -> DataRequest:
    user.require(Role.ADMINISTRATOR, Role.PROSECUTOR)
    if (name or not cpf) and len(words_of(name)) < 2:
        raise Refusal(gettext("Give the person's full name, their CPF, or both."))
    if not reason.strip():
        raise Refusal(gettext("Give a reason."))
    cpf = cpf and cpf_number.format(cpf)
    found = records_of(Person(name, cpf))  # before the transaction, which would hold other writers up
    with transaction.atomic():
        request = DataRequest.objects.create(name=name, cpf=cpf, reason=reason, filed_by=user)
        RequestedRecord.objects.bulk_create(
            RequestedRecord(request=request, petition_id=pk, own=own) for pk, own in found.items()
        )
        audit.record(user, FILED, request=request.pk)
    return request


@transaction.atomic
def close(user: User, request_id: int) -> None:
    """The person has had their answer. Records that still await a prosecutor go on waiting."""
    request = filed_for(user).select_for_update(of=["self"]).filter(pk=request_id).first()
    if request is None:
        raise Http404
    if request.closed is None:
        request.closed, request.reason = timezone.now(), person_of(request).blank_out(request.reason)
        request.save()
        audit.record(user, CLOSED, request=request.pk)
        _forget_if_done(request)


def person_of(request: DataRequest) -> Person:
    return Person(request.name, request.cpf)


def filed_for(user: User) -> QuerySet[DataRequest]:
    """Administrators share their requests. A prosecutor's is private: it may come from a secret case."""
    mine = Q(filed_by=user)
    if user.has_role(Role.ADMINISTRATOR):
        mine |= Q(filed_by__is_administrator=True, filed_by__is_prosecutor=False)
    return DataRequest.objects.filter(mine)


def answerable_by(user: User) -> QuerySet[RequestedRecord]:
    records = RequestedRecord.objects.filter(Petition.objects.answered_for_by(user).as_owners())
    return records.filter(Q(request__closed=None) | Q(answer="")).select_related("request", "petition__unit")


def pending_for(user: User) -> QuerySet[RequestedRecord]:
    return answerable_by(user).filter(answer="")


def traceable(request: DataRequest) -> QuerySet[RequestedRecord]:
    """What the filer may follow: where the person's own petitions are, if neither secret nor withheld."""
    plain = Q(own=True, petition__secret=False, petition__identity=Identity.IDENTIFIED)
    return RequestedRecord.objects.filter(plain, request=request).select_related("petition__unit")


def log_showing(user: User, records: Iterable[RequestedRecord], action: str) -> None:
    """Showing a withheld petitioner's record under their request reveals who they are."""
    for record in records:
        audit.record(user, action, record.petition_id)
        if record.own and record.petition.identity == Identity.WITHHELD:
            number = record.request_id
            earlier = audit.entries_by(user, [record.petition_id], secrecy.REVEALED)
            if not earlier.filter(details__request=number).exists():
                reason = gettext("Data-subject request %(number)s") % {"number": number}
                history.log(user, secrecy.REVEALED, record.petition, reason, request=number)


def lock(user: User, record_id: int) -> RequestedRecord:
    user.require(Role.PROSECUTOR)
    record = answerable_by(user).filter(pk=record_id).first()
    if record is None:
        raise Http404
    record.petition = Petition.objects.answered_for_by(user).lock(record.petition_id)
    return record


def require_own(record: RequestedRecord) -> None:
    """Someone who is only named in a petition may be the very person it reports."""
    if not record.own:
        raise Refusal(gettext("This is another person's petition."))
    if record.petition.redacted:
        raise Refusal(gettext("This record was already redacted."))


def settle(user: User, record: RequestedRecord, answer: Answer, action: str, reason: str) -> None:
    """Log the answer. Its reason joins the petition's history, so it must not name the person."""
    request, petition = record.request, record.petition
    reason = blank_out(person_of(request).blank_out(reason), petition.name, petition.cpf, petition.contact)
    history.log_with_reason(user, action, petition, reason, request=request.pk)
    record.answer = answer
    record.save(update_fields=["answer"])
    _forget_if_done(DataRequest.objects.select_for_update().get(pk=request.pk))


@transaction.atomic
def rectify(user: User, record_id: int, revision: int, reason: str, **fields: str) -> None:
    record = lock(user, record_id)
    require_own(record)
    record.petition = amendment.amend(user, record.petition_id, revision, **fields)
    settle(user, record, Answer.RECTIFIED, RECTIFIED, reason)


@transaction.atomic
def keep(user: User, record_id: int, reason: str) -> None:
    """It is a namesake's, or the law requires that it stay."""
    settle(user, lock(user, record_id), Answer.KEPT, KEPT, reason)


def _forget_if_done(request: DataRequest) -> None:
    if request.closed and not RequestedRecord.objects.filter(request=request, answer="").exists():
        request.name = request.cpf = ""
        request.save()
