"""Microsoft Entra ID leaves the groups out of the token of someone who has more than 200: its "overage"."""

import logging
import re
from typing import Any
from urllib.parse import urljoin

from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from django.utils.translation import gettext as _
from requests import RequestException

from petitions.accounts.models import GroupGrant
from petitions.lib.errors import Refusal

_OBJECT_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

logger = logging.getLogger(__name__)


def has_overage(claims: dict[str, Any]) -> bool:
    left_out = [*claims.get("_claim_names", []), *(["groups"] if claims.get("hasgroups") else [])]
    return settings.OIDC_GROUPS_CLAIM in left_out and settings.OIDC_GROUPS_CLAIM not in claims


def fetch_groups(userinfo_url: str, access_token: str) -> list[str]:
    """Ask Microsoft Graph, which also serves userinfo, so that the token goes to no new host."""
    unknown = Refusal(
        _(
            "You are in too many groups for the identity provider to send them, and they could not be looked up. "
            "Your roles have not changed. Tell an administrator."
        )
    )
    # Graph gives object ids. Grants by name would match none, and the person would lose their roles.
    if not all(_OBJECT_ID.fullmatch(group) for group in GroupGrant.objects.values_list("group", flat=True)):
        logger.warning("Someone has over 200 groups, and not every group is set up by its object id")
        raise unknown
    try:
        with get_adapter().get_requests_session() as session:
            response = session.post(
                urljoin(userinfo_url, "/v1.0/me/getMemberObjects"),
                json={"securityEnabledOnly": False},
                headers={"Authorization": f"Bearer {access_token}"},
            )
        response.raise_for_status()
        return response.json()["value"]
    except (RequestException, KeyError) as error:
        logger.warning("Microsoft Graph gave no groups. Is User.Read in OIDC_SCOPES? %s", error)
        raise unknown from error
