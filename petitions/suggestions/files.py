"""An account that says little more than "vide anexo" gets its suggestion from the text of its files."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from petitions.records.models import Addition, Petition
from petitions.suggestions.models import Serving
from petitions.suggestions.predicting import predict

SHORT_ACCOUNT = 150  # characters
MAX_FILE_TEXT = 10_000

type Prediction = dict[str, Any]


def texts_of(petitions: Iterable[Petition]) -> dict[int, str]:
    """The beginning of what was read from each petition's files, for those that have any."""
    texts = defaultdict[int, str](str)
    for pk, text in Addition.objects.filter(petition__in=petitions, kind=Addition.Kind.FILE).values_list(
        "petition", "text"
    ):
        texts[pk] = f"{texts[pk]}\n\n{text}"[:MAX_FILE_TEXT]
    return dict(texts)


def reconsider(serving: Serving, account: str, prediction: Prediction, files: str, *, explain: bool) -> Prediction:
    """The prediction to store. Its offsets are always into the account."""
    if not files or not (prediction["abstain"] or len(account) < SHORT_ACCOUNT):
        return prediction
    [whole] = predict(serving, [account + files], explain=explain)
    if whole["abstain"]:
        return prediction
    for suggestion in whole["suggestions"]:
        suggestion["keywords"] = [word for word in suggestion["keywords"] if word["end"] <= len(account)]
    return whole | {"matter": prediction.get("matter", []), "from_files": True}
