"""How runs are cut into jobs. None of it changes a result."""

from typing import Annotated

from pydantic import Field

from runcast.settings import Count, Positive, Settings


class Scheduling(Settings):
    wall_minutes: Count = 1440  # the site's limit for one job
    worker_minutes: Positive = 30.0
    max_workers: Annotated[Count, Field(le=9999)] = 500  # in one round of one scenario

    @property
    def box_seconds(self) -> float:
        return 60.0 * min(self.worker_minutes, self.wall_minutes)
