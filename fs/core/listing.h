/* The names in a directory, one at a time. For one thread at a time. */
#pragma once

#include "engine/io/disk.h"

typedef struct Entry Entry;

typedef struct ListedName {
    Slice name;
    bool is_directory;
} ListedName;

typedef struct Listing Listing;
struct Listing {
    /* 1 and a name that is valid until the next call, or 0 at the end. An error is final. */
    int (*next)(Listing *listing, ListedName *listed);
    void (*close)(Listing *listing);
};

/* Lists `names` as they stand, and takes them over. */
Listing *listing_of_names(NameList *names, bool are_directories);

/* Lists built-in names, then `rest`, which it takes over. Either may be NULL. */
Listing *listing_of_entries(const Entry *entries, bool shared, Listing *rest);

/* Accepts NULL. */
static inline void listing_close(Listing *listing)
{
    if (listing)
        listing->close(listing);
}
