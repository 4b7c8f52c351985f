"""A model of the step's time on any number of ranks. docs/scaling.md says what it assumes."""

import math
from typing import NamedTuple

from scaling.measured import COMMUNICATION, Measured, Traffic
from scaling.study import nearly_cubic

LAUNCH_SECONDS = 3e-6  # that a GPU takes for a kernel, however small
MESSAGE_SECONDS = 0.5e-6  # between the starts of two messages from one rank
MESH_MARGIN = 1.0  # nm that a rank's window of the mesh reaches beyond its domain, about
FEWEST_FFT_POINTS = {"cpu": 2e4, "network": 1e5, "node": 1e6}  # of a rank, as Halite chooses


class Link(NamedTuple):
    latency: float  # s
    bandwidth: float  # bytes/s

    @classmethod
    def of(cls, microseconds: float, gigabytes_a_second: float) -> "Link":
        return cls(microseconds * 1e-6, gigabytes_a_second * 1e9)

    def seconds(self, traffic: Traffic) -> float:
        """For a round of messages and its answer."""
        if traffic.messages == 0:
            return 0
        return 2 * self.latency + traffic.messages * MESSAGE_SECONDS + traffic.bytes / self.bandwidth

    def __str__(self) -> str:
        return f"{self.latency * 1e6:g} µs and {self.bandwidth / 1e9:g} GB/s"


class Machine(NamedTuple):
    within_node: Link
    network: Link
    ranks_per_node: int


class Layout(NamedTuple):
    atoms: int
    ranks: int
    devices: int
    nodes: int


class Model:
    """It takes the kernels' times from the run with the fewest ranks, and the messages from that with the most."""

    def __init__(self, runs: list[Measured], machine: Machine) -> None:
        self.base, self.widest, self.machine = runs[0], runs[-1], machine
        expected = self._by_geometry(layout_of(self.widest))
        self.calibration = {
            what: sent.bytes / expected[what].bytes if sent.bytes and expected[what].bytes else 1
            for what, sent in self.widest.sent.items()
        }

    def step(self, layout: Layout) -> float:
        """The launches and the work that nothing hides, and then the longest of three paths that run side by side."""
        base = self.base
        shrinks = 1 - min(0.9, self._launch_time(base) / base.step)
        scale = shrinks * layout.atoms / base.atoms * base.devices / layout.devices
        work = {phase: scale * seconds for phase, seconds in base.phases.items() if phase not in COMMUNICATION}
        sent = self.traffic(layout)
        halo_share = sent["halo"].bytes / 24 / (layout.atoms / layout.ranks)
        # A halo atom is packed and unpacked on its way in and out, which is twice the work of a home atom.
        work["buffers"] *= 1 + 2 * halo_share
        serial = work.pop("update_and_sums") + work.pop("search")

        link = self.machine.within_node if layout.nodes == 1 else self.machine.network
        halo = link.seconds(sent["halo"])
        sharers = self._fft_ranks(layout)
        crowding = layout.ranks / sharers  # the ranks with a part of the FFT send and take all the mesh
        mesh = sum(link.seconds(Traffic(*(crowding * part for part in sent[what]))) for what in sent if what != "halo")
        fft = work["fft"] * max(1, layout.devices / sharers if base.on_gpu else crowding)
        if not base.on_gpu:  # a core works on one thing at a time, and copies its own messages
            return serial + sum(work.values()) - work["fft"] + fft + halo + mesh
        non_local = work["pairs"] * halo_share / (1 + halo_share)
        launches = self._launch_time(base if layout.ranks == base.ranks else self.widest)
        return launches + serial + max(sum(work.values()), halo + non_local, work["spread_gather"] + mesh + fft)

    def traffic(self, layout: Layout) -> dict[str, Traffic]:
        """What a rank sends in a step, in the mean."""
        return {
            what: Traffic(sent.messages, sent.bytes * self.calibration[what])
            for what, sent in self._by_geometry(layout).items()
        }

    def _launch_time(self, run: Measured) -> float:
        return run.launches * LAUNCH_SECONDS if run.on_gpu else 0

    def _mesh_points(self, layout: Layout) -> float:
        return math.prod(self.base.mesh) * layout.atoms / self.base.atoms if self.base.mesh else 0

    def _fft_ranks(self, layout: Layout) -> int:
        points = self._mesh_points(layout)
        kind = "cpu" if not self.base.on_gpu else "node" if layout.nodes == 1 else "network"
        return max(1, int(min(layout.ranks, points ** (1 / 3), points / FEWEST_FFT_POINTS[kind])))

    def _by_geometry(self, layout: Layout) -> dict[str, Traffic]:
        """For a cubic box in nearly cubic domains."""
        edge = (layout.atoms / self.base.density) ** (1 / 3)
        cuts = [cells for cells in nearly_cubic(layout.ranks) if cells > 1]
        reach = [self.base.halo_width * cells / edge for cells in cuts]  # in domains
        halo_atoms = layout.atoms / layout.ranks * (math.prod(1 + 2 * r for r in reach) - 1) / 2
        links = math.prod(1 + 2 * math.ceil(r) for r in reach) - 1

        points, sharers = self._mesh_points(layout), self._fft_ranks(layout)
        window = [min(1, 1 / cells + 2 * MESH_MARGIN / edge) for cells in cuts]
        slabs_met = min(sharers, window[0] * sharers + 1) if cuts and points else 0
        others = 1 - 1 / layout.ranks
        return {
            "halo": Traffic(links, 24 * halo_atoms),  # a position one way and a force the other
            "mesh_windows": Traffic(2 * slabs_met * others, 8 * points * math.prod(window) * others),
            "mesh_transposes": Traffic(
                2 * (sharers - 1) * sharers / layout.ranks, 8 * points * (1 - 1 / sharers) / layout.ranks
            ),
        }


def layout_of(run: Measured) -> Layout:
    return Layout(run.atoms, run.ranks, run.devices, run.nodes)
