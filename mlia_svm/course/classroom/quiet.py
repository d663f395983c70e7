"""Keep nbgrader's routine lines out of the log of `autograde`. `--debug` shows them."""

import logging
import warnings

ROUTINE = (
    *("Creating/updating student", "Overwriting files", "Copying ", "Sanitizing "),
    *(
        "Converting notebook",
        "Executing notebook",
        "Autograding ",
        "Making directory",
        "Writing ",
    ),
    *("Setting destination", "%s submitted at", "Removing existing assignment"),
)
LOG = logging.getLogger("AutogradeApp")


def quieten() -> None:
    LOG.addFilter(_is_news)
    # SQLAlchemy has doubts about how nbgrader adds a submission, which no lecturer can mend.
    warnings.filterwarnings("ignore", "Object of type .* not in session")


def _is_news(record: logging.LogRecord) -> bool:
    debugging = any(handler.level == logging.DEBUG for handler in LOG.handlers)
    return debugging or not str(record.msg).startswith(ROUTINE)
