/* The built-in names of a table. Each is defined in the source file of its subject. */
#pragma once

#include "engine/cell.h"
#include "fs/files/bulk.h"
#include "fs/files/control.h"
#include "fs/files/generated.h"
#include "fs/files/text_file.h"

/* A cell of 64 MiB, however it is escaped. */
#define RECORD_BYTES_MAX (4 * (size_t)VALUE_MAX + MIB)

extern const NodeOps rows_directory;
extern const NodeOps versions_directory;
extern const NodeOps families_directory;

extern const BulkFile put_tsv_file;
extern const BulkFile put_csv_file;
extern const BulkFile put_jsonl_file;
extern const NodeOps ops_file;

extern const GeneratedFile scan_tsv_file;
extern const GeneratedFile scan_csv_file;
extern const GeneratedFile scan_jsonl_file;
extern const GeneratedFile count_file;

extern const TextFile regions_file;
extern const TextFile files_file;
extern const TextFile key_layout_file;
extern const TextFile split_size_file;

extern const ControlFile table_control_file;
