/* Scanning a range of rows from last to first. */
#pragma once

#include "engine/lsm/read/snapshot.h"

int reverse_scan(LsmSnapshot *snapshot, const Scan *scan, Scanner **scanner);
