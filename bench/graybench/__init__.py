# SPDX-License-Identifier: LGPL-2.1-or-later
"""The benchmark. Run it with scripts/bench."""
