from .builds import Build as Build
from .game import Game as Game
from .game import LogEntry as LogEntry
from .layout import Seen as Seen
from .rules import Rules as Rules
from .rules import RulesV1 as RulesV1
