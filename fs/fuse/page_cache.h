/*
 * What the kernel's page cache holds of a file. Reads normally go round it, but splice(2) and
 * sendfile(2) do not, and stop at the size that the kernel has.
 *
 * A small generated file is put there whole when it is opened, which saves a round trip for every
 * read. Its inode is that open's own: only /dev/fd/N leads there again, to the same contents.
 */
#pragma once

#include "fs/fuse/session.h"

/* Before the reply to an open for reading. It may change `info`. */
void page_cache_prepare(Mount *mount, OpenFile *file, struct fuse_file_info *info);

/* After a file of the inode has been closed. */
void page_cache_release(Mount *mount, Inode *inode);
