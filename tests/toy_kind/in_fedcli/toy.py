from specs.analyses.toy import KNOWN

from fedcli.analyses.base import PooledAnalysis
from fedcli.report.forest import overall_and_strata
from fedcli.report.numbers import estimate_in_words
from specs.protocol.quantities import MEMBERS


class PooledToy(PooledAnalysis):
    def pool(self, cells):
        for stratum in cells.strata():
            yield from cells.share_rows("share", stratum, cells.bounds(KNOWN, stratum), cells.bounds(MEMBERS, stratum))

    def answer(self):
        return estimate_in_words("the share with that history", self.found.row("share"))

    def blocks(self):
        return overall_and_strata(self.found, "share", ["Known", "Persons", "Share (95% CI)"])
