"""The pages on which an office sets itself up and oversees its data."""

from petitions.web.administration import areas, data_requests, places, roster, rules, settings, sheets, trail

urlpatterns = [
    pattern
    for screen in (areas, places, rules, sheets, roster, settings, trail, data_requests)
    for pattern in screen.urlpatterns
]
