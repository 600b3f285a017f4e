/*
 * The unlisted file through which `cellfs backup` reads a copy of the store. The command does the
 * writing, so the daemon never opens a path that a caller chose.
 */
#pragma once

#include "fs/core/node.h"

#define BACKUP_FILE_NAME ".backup"

extern const NodeOps backup_file_ops;
