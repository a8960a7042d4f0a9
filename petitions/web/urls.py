"""Every page's address, under the roles that reach it. Which petitions they see there is up to `visible_to`."""

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import TemplateView

from petitions.office.models import Role
from petitions.privacy.data_requests import Answer
from petitions.web.accounts import api_tokens, first_run, groups, profile, sign_in, users
from petitions.web.accounts.profile import local_only
from petitions.web.administration import (
    areas,
    audit_trail,
    data_requests,
    places,
    roster,
    rules,
    settings,
    spreadsheets,
    status,
)
from petitions.web.home import preferences
from petitions.web.home import views as home
from petitions.web.imports import views as imports
from petitions.web.intake import receipt
from petitions.web.intake import views as intake
from petitions.web.learning import automation, history, overview, version
from petitions.web.permissions import MANAGEMENT, OVERSEERS, READERS
from petitions.web.petitions import actions, attachments, corrections, detail, export, lookup, search
from petitions.web.queue import inbox, offers, validation
from petitions.web.routes import for_roles, post
from petitions.web.statistics import views as statistics

urlpatterns = [
    # Open to visitors. Only the routes of allauth that we use are mounted, so nobody can register.
    path("entrar/", login_not_required(sign_in.SignIn.as_view()), name="account_login"),
    path("entrar/codigo/", mfa.authenticate, name="mfa_authenticate"),
    path("entrar/<slug:provider_id>/retorno/", oidc.callback, name="openid_connect_callback"),
    path("entrar/<slug:provider_id>/saida/", oidc.logout_callback, name="openid_connect_logout_callback"),
    path("senha/<uidb64>/<token>/", sign_in.ChoosePassword.as_view(), name="choose_password"),
    path("primeiro-acesso/<str:key>/", first_run.create_first_user, name="first_run"),
    post("entrar/oidc/", sign_in.go_to_provider, name="single_sign_on"),
    post("sair/", sign_in.sign_out, name="account_logout"),
    path("senha/", sign_in.forgot_password, name="account_reset_password"),
    path("healthz", status.healthz, name="healthz"),
    post("preferencias/", preferences.choose, name="preferences"),
    *for_roles(
        tuple(Role),
        path("", home.home, name="home"),
        path("alertas/", TemplateView.as_view(template_name="components/alerts.html"), name="alerts"),
        path("perfil/", profile.profile, name="profile"),
        path("perfil/", profile.profile, name="mfa_index"),  # where allauth's pages return to
        path("perfil/senha/", local_only(account.password_change), name="account_change_password"),
        path("perfil/confirmar/", local_only(account.reauthenticate), name="account_reauthenticate"),
        path("perfil/duas-etapas/ativar/", local_only(totp.activate_totp), name="mfa_activate_totp"),
        path("perfil/duas-etapas/desativar/", local_only(totp.deactivate_totp), name="mfa_deactivate_totp"),
        path(
            "perfil/duas-etapas/codigos/", local_only(recovery.view_recovery_codes), name="mfa_view_recovery_codes"
        ),
    ),
    *for_roles(
        READERS,
        path("novo/", intake.intake, name="intake"),
        post("novo/sugestoes/", intake.suggestions, name="intake_suggestions"),
        post("novo/avisos/", intake.warnings, name="intake_warnings"),
        post("novo/dados/", intake.offered, name="intake_offers"),
        path("novo/quem-avisar/", intake.to_call, name="to_call"),
        path("atendimentos/<int:pk>/comprovante/", receipt.receipt, name="registered"),
        path("atendimentos/<int:pk>/urgencia/", receipt.urgency, name="petition_urgency"),
        path("fila/municipios/", offers.municipality_options, name="municipality_options"),
        path("encaminhamentos/", inbox.inbox, name="inbox"),
        path("consulta/", lookup.lookup, name="lookup"),
        post("atendimentos/<int:pk>/acoes/<slug:name>/", actions.act, name="act"),
        post("anexos/", attachments.read_document, name="read_document"),
        path("anexos/<int:pk>/", attachments.attachment, name="attachment"),
        path("atendimentos/<int:pk>/corrigir/", corrections.correct, name="correct"),
        path("atendimentos/<int:pk>/", detail.detail, name="petition"),
        post("atendimentos/<int:pk>/ocultar/", detail.cover, name="cover"),
        path("exportar/", export.export, name="export"),
        path("atendimentos/", search.petition_list, name="petitions"),
        path("atendimentos/total/", search.count, name="petition_count"),
        path("atendimentos/filtros/", search.more_filters, name="more_filters"),
    ),
    *for_roles(
        (Role.PROSECUTOR,),
        path("fila/", validation.next_petition, name="queue"),
        post("fila/rever-pulados/", validation.unskip, name="unskip"),
        path("fila/<int:pk>/", validation.review, name="review"),
        post("fila/<int:pk>/decidir/", validation.decide, name="decide"),
        post("fila/<int:pk>/confirmar/", validation.confirm, name="confirm_destination"),
        post("fila/<int:pk>/corrigir/", validation.correct, name="correct_in_queue"),
        post("fila/<int:pk>/pular/", validation.skip, name="skip"),
        post("fila/<int:pk>/desfazer/<int:decision_id>/", validation.undo, name="undo"),
        post("fila/<int:pk>/assumir/", validation.take_over, name="take_over"),
        path("fila/<int:pk>/sugestoes/", validation.late_advice, name="late_advice"),
        path("fila/<int:pk>/semelhantes/", validation.similar, name="similar"),
        path("titulares/registros/<int:pk>/", data_requests.record_detail, name="requested_record"),
        post("titulares/registros/<int:pk>/responder/", data_requests.answer, name="requested_record_answer"),
        path("titulares/registros/<int:pk>/retificar/", data_requests.rectify, name="requested_record_rectify"),
        path(
            "titulares/registros/<int:pk>/tarjar/",
            data_requests.erase,
            {"answer": Answer.COVERED},
            "requested_record_cover",
        ),
        path(
            "titulares/registros/<int:pk>/suprimir/",
            data_requests.erase,
            {"answer": Answer.REDACTED},
            "requested_record_redact",
        ),
        post("alertas/<int:pk>/ciente/", home.answer_alert, name="answer_alert"),
        path("historico/", history.label_review, name="label_review"),
        post("historico/verificar/", history.check, name="check_labels"),
        post("historico/<int:pk>/decidir/", history.decide, name="label_decide"),
        post("historico/<int:pk>/pular/", history.skip, name="label_skip"),
        post("historico/<int:pk>/desfazer/<int:decision_id>/", history.undo, name="label_undo"),
        path("modelos/<int:pk>/casos/", version.confusion, name="model_confusion"),
        post("atendimentos/<int:pk>/identidade/", detail.reveal, name="reveal"),
        post("atendimentos/<int:pk>/mostrar/", detail.uncover, name="uncover"),
    ),
    *for_roles(
        (Role.PROSECUTOR, Role.ADMINISTRATOR),
        path("titulares/", data_requests.request_list, name="data_requests"),
        path("titulares/novo/", data_requests.add, name="data_request_add"),
        path("titulares/<int:pk>/", data_requests.detail, name="data_request"),
        post("titulares/<int:pk>/encerrar/", data_requests.close, name="data_request_close"),
    ),
    *for_roles(
        OVERSEERS,
        path("auditoria/protocolo/<int:pk>/", audit_trail.readers, name="petition_readers"),
        path("modelos/automatico/", automation.auto_forwarding, name="auto_forwarding"),
        path("modelos/", overview.overview, name="models"),
        path("modelos/execucoes/<int:pk>/", overview.progress, name="run_progress"),
        path("modelos/<int:pk>/", version.version, name="model_version"),
        path("estatisticas/", statistics.statistics, name="statistics"),
        path("estatisticas/exportar/", statistics.export, name="statistics_export"),
    ),
    *for_roles(
        MANAGEMENT,
        path("auditoria/", audit_trail.trail, name="audit"),
        path("auditoria/protocolo/", audit_trail.find_protocol, name="readers_find"),
        path("plantao/", roster.shift_list, name="roster"),
        post("plantao/<int:pk>/remover/", roster.remove, name="shift_remove"),
    ),
    *for_roles(
        (Role.ADMINISTRATOR,),
        path("tokens/", api_tokens.list_tokens, name="api_tokens"),
        post("tokens/<int:pk>/revogar/", api_tokens.revoke, name="api_token_revoke"),
        path("usuarios/grupos/", groups.list_groups, name="sign_on_groups"),
        post("usuarios/grupos/<int:pk>/remover/", groups.withdraw, name="sign_on_group_withdraw"),
        path("usuarios/", users.list_users, name="users"),
        path("usuarios/novo/", users.add_user, name="user_add"),
        path("usuarios/<int:pk>/", users.edit_user, name="user"),
        post("usuarios/<int:pk>/desativar/", users.set_active, {"active": False}, name="user_deactivate"),
        post("usuarios/<int:pk>/reativar/", users.set_active, {"active": True}, name="user_reactivate"),
        post("usuarios/<int:pk>/senha/", users.reset_password, name="user_reset_password"),
        post("usuarios/<int:pk>/duas-etapas/", users.remove_totp, name="user_remove_totp"),
        path("areas/", areas.area_list, name="areas"),
        path("areas/nova/", areas.area_form, name="area_add"),
        # An area that an import created may have any text as its code.
        path("areas/editar/<path:code>/", areas.area_form, name="area_change"),
        post("areas/fundir/<path:code>/", areas.merge, name="area_merge"),
        post("areas/desativar/<path:code>/", areas.retire, name="area_retire"),
        post("areas/reativar/<path:code>/", areas.restore, name="area_restore"),
        path("unidades/", places.unit_list, name="units"),
        path("unidades/nova/", places.unit_form, name="unit_add"),
        path("unidades/<int:pk>/", places.unit_form, name="unit_change"),
        path("unidades/municipios/", places.municipality_list, name="municipalities"),
        path("unidades/municipios/novo/", places.municipality_form, name="municipality_add"),
        path("unidades/municipios/<int:pk>/", places.municipality_form, name="municipality_change"),
        post("unidades/municipios/<int:pk>/remover/", places.remove_municipality, name="municipality_remove"),
        path("unidades/municipios/<int:pk>/comarca/", places.rename_comarca, name="comarca_rename"),
        path("regras/", rules.rule_list, name="rules"),
        path("regras/nova/", rules.add, name="rule_add"),
        path("regras/<int:pk>/", rules.change, name="rule_change"),
        post("regras/<int:pk>/remover/", rules.remove, name="rule_remove"),
        path("regras/lacunas/", rules.uncovered, name="uncovered"),
        path("configuracoes/", settings.general, name="office_settings"),
        path("configuracoes/expressoes/", settings.phrases, name="phrases"),
        post("configuracoes/expressoes/testar/", settings.try_phrases, name="phrases_try"),
        post("configuracoes/email/testar/", settings.send_test_mail, name="mail_try"),
        path("sistema/", status.status, name="status"),
        path("importacoes/", imports.imports, name="imports"),
        path("importacoes/<int:pk>/", imports.import_detail, name="import"),
        path("importacoes/<int:pk>/andamento/", imports.progress, name="import_progress"),
        path("importacoes/<int:pk>/recusadas/", imports.rejected, name="import_rejected"),
        post("importacoes/<int:pk>/desfazer/", imports.undo, name="import_undo"),
        post("importacoes/<int:pk>/descartar/", imports.discard, name="import_discard"),
        post("modelos/automatico/ligar/", automation.turn_on, name="auto_forwarding_on"),
        post("modelos/automatico/desligar/", automation.turn_off, name="auto_forwarding_off"),
        post("modelos/retreinar/", overview.retrain, name="retrain"),
        post("modelos/execucoes/<int:pk>/cancelar/", overview.cancel, name="cancel_run"),
        post("modelos/agenda/", overview.reschedule, name="reschedule"),
        post("modelos/voltar/", overview.roll_back, name="roll_back"),
        post("modelos/rede/", overview.choose_member, name="choose_member"),
        post("modelos/sugestoes/", overview.switch, name="switch_suggestions"),
        post("modelos/<int:pk>/usar/", overview.make_live, name="make_live"),
        *(
            path(f"{folder}/planilha/{tail}", view, {"kind": kind}, name=f"{kind}_{name}")
            for kind, folder in {
                "units": "unidades",
                "municipalities": "unidades/municipios",
                "rules": "regras",
            }.items()
            for tail, view, name in [
                ("", spreadsheets.load, "sheet"),
                ("modelo/", spreadsheets.download, "template"),
            ]
        ),
    ),
    path("", include("petitions.web.evidence.urls")),
    path("", include("petitions.web.mailbox.urls")),
    path("", include("petitions.web.portal.urls")),
    path("", include("petitions.web.answers.urls")),
    path("", include("petitions.web.groups.urls")),
    path("", include("petitions.web.splitting.urls")),
    path("", include("petitions.web.handoff.urls")),
    path("", include("petitions.web.management.urls")),
    path("", include("petitions.web.proposals.urls")),
    path("", include("petitions.web.restrictions.urls")),
]
