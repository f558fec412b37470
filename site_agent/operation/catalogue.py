"""Makes a site's catalogue again, on its steward's word."""

from contextlib import closing
from pathlib import Path

from site_agent.catalogue.stored import Catalogue
from site_agent.owner import refuse_other_user
from site_agent.study import Site
from specs.errors import FedError


def renew_catalogue(folder: Path, by: str) -> Catalogue:
    refuse_other_user(folder)
    with closing(Site(folder)) as site:
        local = site.local
        local.catch_up()
        local.check_whole()
        if local.vocabulary_is_stale:  # a new descendant of an excluded concept would be listed
            raise FedError("The warehouse's vocabulary has changed since it was copied.", "Run site-agent refresh.")
        catalogue = Catalogue.count(site.warehouse.fetch, local.is_filled, local.release, site.policy)
        local.check_whole()
        try:
            site.audit.write("catalogue_renewed", by=by, release=catalogue.release)
        except OSError as error:
            message = f"The audit log cannot be written ({error.strerror}), so the catalogue stays as it was."
            raise FedError(message, "Run site-agent doctor.") from None
    catalogue.save(folder)
    return catalogue
