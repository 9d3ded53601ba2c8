"""Looks for ways to score well on a dataset without predicting links."""

from linktrial.experiments.audit.findings import Finding, shortcuts
from linktrial.experiments.audit.report import Audit, audit

__all__ = ["Audit", "Finding", "audit", "shortcuts"]
