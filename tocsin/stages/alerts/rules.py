from tocsin.schemas.ledger import Dossier
from tocsin.schemas.report import Report
from tocsin.schemas.rules import Rules
from tocsin.stages.alerts.surges import surge_alert
from tocsin.stages.alerts.thresholds import event_alert
from tocsin.stages.link.batch import Batch


def apply_rules(batch: Batch, dossier: Dossier, report: Report, *, rescored: bool = False) -> None:
    """Put an event that `report` has just changed to each of the user's rules.

    A report scored again is no news, however fresh it was when it first arrived.
    """
    for rule in batch.document(Rules).rules:
        if not rule.covers(dossier.event.type, dossier.event.country):
            continue
        if rule.kind == "event":
            alert = event_alert(rule, batch, dossier, report)
        else:
            alert = surge_alert(rule, batch, dossier, report)
        if alert and rescored:
            batch.record(alert)
        elif alert:
            batch.announce(alert, report, rule.receivers)
