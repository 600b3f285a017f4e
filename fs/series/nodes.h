/*
 * The kinds of node under series/DB.
 *
 * A section is a directory that has a file for each measurement: a tier, auto, last or schema.
 * Views may stand above it, below it or both, so a file finds its section by looking upward.
 */
#pragma once

#include "fs/files/bulk.h"
#include "fs/files/control.h"
#include "fs/files/text_file.h"
#include "tsdb/query.h"

/* ---- database_directory.c ---- */

/* Takes `database` over. */
Node *database_directory_new(Node *series, Slice name, Database *database);

/* Of any node in or below a database's directory. */
Database *database_of(Node *node);
int database_directory_drop(Node *node);

Listing *list_tier_names(Node *node, bool as_directories);

/* For a view directory: checks its options. */
int series_view_stat(Node *node, Attributes *attributes);

/* ---- sections.c ---- */

extern const NodeOps tier_directory;
extern const NodeOps auto_directory;
extern const NodeOps last_directory;
extern const NodeOps schema_directory;

/* The section that a node is, or is in. */
Node *section_of(Node *node);

/* The section's tier, or empty if it draws on them all. */
Slice section_tier(const Node *section);

/* ---- measurement_file.c ---- */

/* Makes the node for `measurement`.`extension`; node_absent() if the section has no such format. */
int measurement_file_new(Node *directory, Slice name, Slice measurement, Slice extension,
                         Node **file);

/* ---- settings.c and commands.c ---- */

extern const NodeOps retention_directory;
extern const TextFile max_series_file;
extern const ControlFile database_control_file;
