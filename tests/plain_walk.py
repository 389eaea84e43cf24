"""The paper's pseudocode and its three modifications in plain Python, to check the compiled walk against."""

from dataclasses import dataclass, field

import numpy as np

from antmap.ants.walk import MOVE_TRIES, NOTHING, SPEED, X, Y


@dataclass
class Ant:
    site: tuple
    speed: int
    load: int | None = None
    goal: tuple | None = None
    idle: int = 0
    drops: int = 0
    memory: dict = field(default_factory=dict)  # the last m drops, by their number modulo m


def plain_walk(start, distances, alpha, paper, random, times):
    """Returns the page at each site, and the ants."""
    side, distance = len(start.pages_at), distances.tolist()
    grid = {(x, y): int(page) for (y, x), page in np.ndenumerate(start.pages_at) if page != NOTHING}
    ants = [Ant((int(row[X]), int(row[Y])), int(row[SPEED])) for row in start.ants]
    reach = range(-(paper.window // 2), paper.window // 2 + 1)

    def moved(site, right, down):
        x, y = site[0] + right, site[1] + down
        if paper.edges == "wrap":
            return x % side, y % side
        return (x, y) if 0 <= x < side and 0 <= y < side else None

    def f(page, ant):
        scale = alpha * (1 + (ant.speed - 1) / paper.max_speed)
        total = 0.0
        for site in (moved(ant.site, right, down) for down in reach for right in reach):
            if site in grid and grid[site] != page:
                total += 1 - distance[page][grid[site]] / scale
        return max(total / paper.window**2, 0)

    def stride(ant, axis):
        gap = ant.goal[axis] - ant.site[axis]
        if paper.edges == "wrap":
            gap = (gap + side // 2) % side - side // 2
        return max(-ant.speed, min(ant.speed, gap))

    def wander(ant):
        return int(random.random() * (2 * ant.speed + 1)) - ant.speed

    for _ in range(times):
        for ant in ants:
            ant.idle += 1
            if ant.load is None and ant.site in grid:
                pick_up = (paper.k1 / (paper.k1 + f(grid[ant.site], ant))) ** 2
                if random.random() <= pick_up or (paper.switches and ant.idle > paper.switch_after):
                    ant.load, ant.idle = grid.pop(ant.site), 0
                    if ant.memory:
                        _, ant.goal = min(ant.memory.values(), key=lambda drop, page=ant.load: distance[page][drop[0]])
            elif ant.load is not None and ant.site not in grid:
                density = f(ant.load, ant)
                if random.random() <= (2 * density if density < paper.k2 else 1):
                    if paper.memory:
                        ant.memory[ant.drops % paper.memory_size] = ant.load, ant.site
                    grid[ant.site] = ant.load
                    ant.load, ant.goal, ant.idle, ant.drops = None, None, 0, ant.drops + 1

            if ant.goal == ant.site:
                ant.goal = None
            for attempt in range(MOVE_TRIES):
                step = (stride(ant, 0), stride(ant, 1)) if ant.goal and not attempt else (wander(ant), wander(ant))
                site = moved(ant.site, *step)
                if site and all(other.site != site for other in ants):
                    ant.site = site
                    break
    return grid, ants
