"""What an import can take from a file, and the names that such columns go by, likeliest first."""

from django.utils.translation import gettext_lazy as _

LABELS = {
    "text": _("Account"),
    "area": _("Area"),
    "external_id": _("Number in the official system"),
    "received": _("Date of receipt"),
    "municipality": _("Municipality"),
    "comarca": _("Comarca"),
    "channel": _("Channel"),
    "secret": _("Secrecy"),
    "urgent": _("Urgency"),
    "identity": _("Identity withheld"),
    "anonymous": _("Anonymous"),
    "name": _("Petitioner's name"),
    "cpf": _("CPF"),
    "contact": _("Phone or e-mail"),
}

_SPELLINGS = {
    "text": "relato; relato do fato; relato dos fatos; descrição do fato; descrição dos fatos; texto; descrição; "
    "narrativa; narrativa dos fatos; teor; teor da manifestação; texto da manifestação; texto do atendimento; "
    "descrição do atendimento; descrição da manifestação; descrição da demanda; descrição da denúncia; "
    "relato do atendimento; resumo do fato; resumo dos fatos; fato; fatos; histórico; conteúdo; resumo; "
    "manifestação; mensagem; petição; demanda; denúncia; reclamação; texto da reclamação; "
    "descrição da reclamação; representação; solicitação; queixa; pedido; ocorrência; notícia de fato; "
    "detalhamento; complaint; description; content; account; petition; body",
    "area": "área de atuação; área do direito; área jurídica; área principal; label; labels; rótulo; matéria; "
    "classificação; categoria; tema; assunto; area of law; area code; category",
    "external_id": "protocolo; protocol; protocol number; id externo; número externo; número no sistema oficial; "
    "nº do atendimento; nº do procedimento; nº da manifestação; nº do processo; nº da nf; código; id; número",
    "received": "data de recebimento; recebido em; recebimento; data do atendimento; data de registro; "
    "data de entrada; data do protocolo; data de abertura; data de cadastro; data da manifestação; data; "
    "data e hora; dt; dt. registro; dt. cadastro; dt. atendimento; registrado em; received at; received on; "
    "date received; date",
    "municipality": "município do fato; município dos fatos; município; município da manifestação; cidade; city",
    "comarca": "foro",
    "channel": "forma de atendimento; canal; canal de atendimento; canal de entrada; meio de atendimento",
    "secret": "sigilo; sigiloso; sigilosa; nível de sigilo; segredo de justiça; restrito; confidencial",
    "urgent": "urgente; urgência",
    "identity": "identidade preservada; sigilo de identidade; tipo de identificação; solicitou sigilo; "
    "pediu sigilo; deseja sigilo; solicita sigilo; pedido de sigilo; sigilo dos dados; sigilo do nome; "
    "sigilo dos dados pessoais; preservar identidade; identidade sigilosa",
    "anonymous": "anônimo; anônima; anonimato; denúncia anônima; manifestação anônima",
    "name": "nome do noticiante; noticiante; nome do manifestante; manifestante; nome do requerente; requerente; "
    "nome",
    "cpf": "cpf do noticiante; cpf do manifestante; cpf do requerente",
    "contact": "contato; telefone; celular; e-mail; email",
}
COLUMNS = {field: spellings.split("; ") for field, spellings in _SPELLINGS.items()}

_BLANKS = frozenset({
    "-", "--", "—", "–", "n/a", "n/d", "null", "none", "nan", "\\n",
    # A formula's errors, which XLSX and XLS give as empty cells and other formats as text.
    "#n/a", "#n/d", "#div/0!", "#ref!", "#value!", "#valor!", "#name?", "#nome?", "#num!", "#núm!",
})  # fmt: skip


def filled(cell: str) -> str:
    """The cell's content, or "" if it only says that there is none."""
    cell = cell.strip()
    return "" if cell.lower() in _BLANKS else cell
