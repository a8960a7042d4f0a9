from django.urls import reverse

from petitions.office.models import Role
from petitions.routing import restriction


def test_the_passage_that_names_someone_is_quoted_in_whole_words(make_petition, make_user, prosecutor, client_for):
    petition = make_petition(
        "Fui três vezes à promotoria da saúde por causa da cirurgia do meu pai. O promotor Otávio Quaresma não "
        "me recebeu em nenhuma delas, e o pedido continua paralisado há oito meses."
    )
    restriction.recuse(make_user(Role.PROSECUTOR, name="Otávio Quaresma"), petition.pk)
    page = client_for(prosecutor).get(reverse("exclusions", args=[petition.pk])).text
    assert "“…da saúde por causa" in page and "o pedido continua…”" in page
