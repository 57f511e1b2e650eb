"""When the nightly run fires, and the same for cron and systemd."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from pathlib import Path

from letout.api.project import load
from letout.core import words
from letout.core.clock import time_of_day
from letout.core.errors import InputError


@dataclass(frozen=True)
class Timetable:
    config: Path
    store: Path
    out: Path
    sites: tuple[str, ...]
    timezone: str
    times: tuple[time, ...]
    cron: str | None = None  # in place of the times

    @classmethod
    def of(
        cls,
        config: Path,
        store: Path,
        out: Path,
        sites: Sequence[str] | None,
        at: Sequence[str] | None,
        cron: str | None,
    ) -> "Timetable":
        if at and cron:
            raise InputError("give --at or --cron, not both")
        settings = load(config, store, sites).settings
        times = tuple(sorted(set(map(time_of_day, at)))) if at else (settings.nightly.at,)
        return cls(config.resolve(), store.resolve(), out.resolve(), tuple(sites or ()), settings.timezone, times, cron)

    @property
    def crons(self) -> list[str]:
        return [self.cron] if self.cron else [f"{at.minute} {at.hour} * * *" for at in self.times]

    def describe(self) -> str:
        daily = f"every day at {words.listed([f'{at:%H:%M}' for at in self.times])}"
        return f"{f'on the schedule {self.cron}' if self.cron else daily}, {self.timezone} time"

    def crontab(self) -> str:
        command = shlex.join(self._command()).replace("%", r"\%")
        return "\n".join(
            [
                "# For `crontab -e`. A cron without CRON_TZ, such as Debian's, follows the machine's own time zone.",
                f"CRON_TZ={self.timezone}",
                *(f"{fields} {command} > /dev/null" for fields in self.crons),
            ]
        )

    def systemd_units(self) -> str:
        if self.cron:
            raise InputError("a systemd timer cannot take --cron: give its times with --at")
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$", "\n": "\\n"})
        command = " ".join(f'"{word.translate(escapes)}"' for word in self._command())
        return "\n".join(
            [
                "# ~/.config/systemd/user/letout.service",
                "[Unit]",
                "Description=letout's nightly run",
                "[Service]",
                "Type=oneshot",
                f"ExecStart={command}",
                "",
                "# ~/.config/systemd/user/letout.timer",
                "[Timer]",
                *(f"OnCalendar=*-*-* {at:%H:%M}:00 {self.timezone}" for at in self.times),
                "Persistent=true",
                "[Install]",
                "WantedBy=timers.target",
                "",
                "# Then: systemctl --user enable --now letout.timer && loginctl enable-linger",
            ]
        )

    def _command(self) -> list[str]:
        paths = ["-c", str(self.config), "--store", str(self.store), "--out", str(self.out)]
        return [
            sys.executable,
            "-P",
            "-m",
            "letout",
            "run",
            *paths,
            *(w for site in self.sites for w in ("--site", site)),
        ]
