"""Positions of Wasteland that are set up by hand, at a table."""

from mutant_env import wasteland
from mutant_env.wasteland.state.board import SWAMP, Site
from mutant_env.wasteland.state.figures import Fight, Mob
from mutant_experiments.ui.table.host import TableHost

RULES = wasteland.RulesV1(heroes=["diplomat", "bruiser"])


class Idle:
    """A rival that only ends its turns."""

    def act(self, observations, masks, slots=None):
        return masks.argmax(axis=1)


class Scenario:
    """The Diplomat acts at (4, 7), on a start tile."""

    def __init__(self, game=None):
        self.game = game or TableHost([Idle()], RULES, 0, "heuristic", 0).current
        self.world = self.game._game._engine.world
        self.hero, self.rival = self.world.heroes
        self.game.play("choose 0")
        self.world.place(self.hero, (4, 7))
        self.world.place(self.rival, (15, 15))
        self.refresh()

    def refresh(self):
        """After the world was changed by hand."""
        self.game._game._engine.prepare()
        self.game.narrator._position = self.game._game.position(0)
        return self.game.state()

    def choice(self, move):
        return next(each for each in self.refresh()["choices"] if each["move"] == move)

    def label(self, move):
        return self.choice(move)["label"]

    def play(self, move):
        """Play a move, and return what the log then says."""
        moves = self.refresh()["moves"]
        self.game.play(move)
        return " ".join(scene["text"] for scene in self.game.state(moves)["scenes"])

    def site(self, name):
        self.world.board.sites[self.hero.at] = Site(name, 0)

    def mob(self, kind, at, hostile=True):
        mob = Mob(at, kind, self.world.content.mobs[kind])
        mob.hostile_to, mob.fights = ({0}, {0: Fight(turns=1)}) if hostile else (set(), {})
        self.world.place(mob, at)
        self.world.mobs.append(mob)
        return mob

    def guard_the_tile(self):
        self.world.board.tile_at(self.hero.at).card = self.world.content.tiles["harris_town"]

    def deadly_swamp(self, at):
        self.world.board.terrain[at] = self.world.board.tile_at(at).terrain[at] = SWAMP
        self.hero.rads = 17


def show_scenario(open_table, arrange, hint="heuristic"):
    """Open a table in the browser at a scenario that `arrange` has changed."""
    scenarios = []

    def before(game):
        scenarios.append(Scenario(game))
        arrange(scenarios[0])
        scenarios[0].refresh()

    open_table(RULES, Idle(), hint=hint, before=before)
    return scenarios[0]
