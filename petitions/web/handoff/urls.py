from django.urls import path

from petitions.web.administration import roster, spreadsheets
from petitions.web.permissions import MANAGEMENT
from petitions.web.routes import for_roles

urlpatterns = [
    *for_roles(
        MANAGEMENT,
        path("plantao/planilha/", spreadsheets.load, {"kind": "roster"}, "roster_sheet"),
        path("plantao/planilha/modelo/", spreadsheets.download, {"kind": "roster"}, "roster_template"),
        path("plantao/regioes/", roster.region_list, name="regions"),
        path("plantao/regioes/nova/", roster.region_form, name="region_add"),
        path("plantao/regioes/<int:pk>/", roster.region_form, name="region_change"),
        path("plantao/regioes/planilha/", spreadsheets.load, {"kind": "regions"}, "regions_sheet"),
        path("plantao/regioes/planilha/modelo/", spreadsheets.download, {"kind": "regions"}, "regions_template"),
    ),
]
