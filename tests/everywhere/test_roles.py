"""Every route against every role and a visitor."""

import pytest
from django.test import Client
from django.urls import reverse

from petitions.office.models import Role
from tests.everywhere.site import request, urls

pytestmark = pytest.mark.once

CLERK, AIDE, PROSECUTOR, MANAGER, ADMINISTRATOR = Role

PUBLIC = """
    preferences healthz account_login account_logout account_reset_password choose_password first_run
    mfa_authenticate single_sign_on openid_connect_callback openid_connect_logout_callback api:schema api:docs
    portal_form portal_crest portal_exit citizen_status confirm_address
""".split()  # noqa: SIM905

ALLOWED = {
    tuple(Role): """
        home alerts profile mfa_index account_change_password account_reauthenticate mfa_activate_totp
        mfa_deactivate_totp mfa_view_recovery_codes""",
    (CLERK, AIDE, PROSECUTOR): """
        intake intake_suggestions intake_warnings registered inbox petitions petition_count petition correct act
        more_filters cover petition_urgency to_call lookup export read_document attachment intake_offers
        municipality_options attach attachment_status attachment_viewer attachment_preview attachment_read_again
        answers answer_act new_code prepare_notice notice notice_delivered notice_again group exclusions recuse
        restrict dossier dossier_status dossier_download dossier_settle inbox_mail inbox_mail_progress
        inbox_preview inbox_number inbox_hand_off tray tray_message tray_original tray_accept tray_set_aside""",
    (PROSECUTOR,): """
        answer_alert queue unskip review decide confirm_destination skip undo take_over late_advice similar reveal
        uncover requested_record_cover requested_record_redact
        requested_record requested_record_answer requested_record_rectify model_confusion label_review
        check_labels label_decide label_skip label_undo correct_in_queue ask_details related decide_group
        undo_group join_group leave_group split split_done pass_on undo_split restrictions_to_check release
        uphold inbox_receive inbox_one_receive inbox_one_return""",
    (AIDE,): "prepare prepare_unskip prepare_one propose withdraw_proposal prepare_correct prepare_skip",
    (AIDE, PROSECUTOR): "narrow_queue",
    (MANAGER,): "backlog reassign undo_reassignment",
    (PROSECUTOR, MANAGER, ADMINISTRATOR): """
        petition_readers statistics statistics_export models run_progress model_version auto_forwarding""",
    (PROSECUTOR, ADMINISTRATOR): "data_requests data_request_add data_request data_request_close",
    (MANAGER, ADMINISTRATOR): """
        roster shift_remove audit readers_find spikes roster_sheet roster_template regions region_add region_change
        regions_sheet regions_template""",
    (ADMINISTRATOR,): """
        users user_add user user_deactivate user_reactivate user_reset_password user_remove_totp sign_on_groups
        sign_on_group_withdraw api_tokens api_token_revoke status areas area_add area_change area_merge area_retire
        area_restore units unit_add unit_change municipalities municipality_add municipality_change
        municipality_remove comarca_rename rules rule_add rule_change rule_remove uncovered units_sheet
        units_template municipalities_sheet municipalities_template rules_sheet rules_template office_settings
        phrases phrases_try mail_try imports import import_progress import_rejected import_undo import_discard
        retrain cancel_run reschedule roll_back choose_member switch_suggestions make_live auto_forwarding_on
        auto_forwarding_off channels answer_settings answer_template answer_template_reset restricted_route
        release_stranded mailbox_settings mailbox_state mailbox_try""",
}
ROLES_OF = {name: roles for roles, names in ALLOWED.items() for name in names.split()}


def private_urls():
    return {name: url for name, url in urls().items() if name not in PUBLIC}


def test_every_page_is_in_the_table():
    assert {name for name in private_urls() if not name.startswith("api:")} == set(ROLES_OF)


def test_a_visitor_is_sent_to_sign_in(plant):
    plant()
    for name, url in private_urls().items():
        for method in ("get", "post"):
            response = request(Client(), method, url)
            if name.startswith("api:"):
                assert response.status_code == 401, name
            else:
                assert response.get("Location", "").startswith(reverse("account_login")), name


@pytest.mark.parametrize("role", Role)
def test_a_role_reaches_its_routes_and_no_others(role, plant, make_user, client_for):
    plant()
    client, wrong = client_for(make_user(role)), {}
    for name, url in private_urls().items():
        statuses = {request(client, method, url).status_code for method in ("get", "post")}
        if name.startswith("api:"):
            right = statuses == {401}  # a session is no token
        elif role in ROLES_OF[name]:
            right = 403 not in statuses
        else:
            right = 403 in statuses and statuses <= {403, 405}
        if not right:
            wrong[name] = statuses
    assert wrong == {}
