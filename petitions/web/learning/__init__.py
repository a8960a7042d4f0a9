"""The models, automatic forwarding, and the review of history."""

from petitions.web.learning import automation, history, overview, version

urlpatterns = [*overview.urlpatterns, *version.urlpatterns, *automation.urlpatterns, *history.urlpatterns]
