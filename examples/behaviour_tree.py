"""Coevolves behaviour trees for a duel, and pits the champion against fixed strategies that it has never met.

Each turn both players reload, shield or shoot. A shot needs a round, and wins unless the other shields or shoots too.
Three rounds break a shield.
"""

from dataclasses import dataclass

from parsimon import gp

TURNS, PIERCING = 12, 3


@dataclass
class Player:
    rounds: int = 0
    action: str = "wait"


def selector(first, second):
    return first() or second()


def sequence(first, second):
    return first() and second()


def act(action):
    def attempt(me, _):
        me.action = action
        return action != "shoot" or me.rounds > 0

    return attempt


LEAVES = {
    **{action: act(action) for action in ("reload", "shield", "shoot")},
    "can_pierce": lambda me, _: me.rounds >= PIERCING,
    "foe_is_armed": lambda _, foe: foe.rounds > 0,
    "foe_can_pierce": lambda _, foe: foe.rounds >= PIERCING,
    "is_ahead": lambda me, foe: me.rounds > foe.rounds,
}
view = []  # The player whose tree is running, and the foe.
grammar = gp.Grammar(
    [gp.Function(node, 2, lazy=True) for node in (selector, sequence)]
    + [gp.Function(lambda leaf=leaf: leaf(*view), 0, name=name) for name, leaf in LEAVES.items()]
)


def kills(player, foe):
    return player.action == "shoot" and player.rounds > 0 and (foe.action != "shield" or player.rounds >= PIERCING)


def duel(first, second):
    """1 if the first tree wins, -1 if the second does, and 0 for a draw."""
    a, b = Player(), Player()
    for _ in range(TURNS):
        for tree, me, foe in (first, a, b), (second, b, a):
            me.action, view[:] = "wait", (me, foe)
            tree()
        if result := kills(a, b) - kills(b, a):
            return result
        for player in a, b:
            player.rounds = max(0, player.rounds + (player.action == "reload") - (player.action == "shoot"))
    return 0


(run,) = gp.coevolve(
    duel, grammar, population_size=100, max_generations=15, init=gp.Grow(2, 4), max_length=21, random_state=0
)
print("champion:", run.best)
strategies = ["reload", "shield", "selector(shoot, reload)", "selector(sequence(can_pierce, shoot), reload)"]
results = {text: duel(run.best, grammar.parse(text)) for text in strategies}
for text, result in results.items():
    print(f"{result:+d} against {text}")
