# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates small perf.data recordings from a text script. It shares no code with kmperf."""
