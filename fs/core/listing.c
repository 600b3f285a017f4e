#include "fs/core/listing.h"

#include "fs/core/node.h"

typedef struct NameListing {
    Listing listing;
    NameList names;
    size_t next;
    bool are_directories;
} NameListing;

static int next_name(Listing *listing, ListedName *listed)
{
    NameListing *self = CONTAINER_OF(listing, NameListing, listing);
    if (self->next == self->names.count)
        return 0;
    *listed = (ListedName){slice_of(self->names.items[self->next++]), self->are_directories};
    return 1;
}

static void close_names(Listing *listing)
{
    NameListing *self = CONTAINER_OF(listing, NameListing, listing);
    name_list_free(&self->names);
    free(self);
}

Listing *listing_of_names(NameList *names, bool are_directories)
{
    NameListing *self = NEW(NameListing);
    *self = (NameListing){{next_name, close_names}, *names, 0, are_directories};
    *names = (NameList){0};
    return &self->listing;
}

typedef struct EntryListing {
    Listing listing;
    const Entry *next;
    bool shared;
    Listing *rest;
} EntryListing;

static int next_entry(Listing *listing, ListedName *listed)
{
    EntryListing *self = CONTAINER_OF(listing, EntryListing, listing);
    while (self->next && self->next->name) {
        const Entry *entry = self->next++;
        if (!entry->unlisted && !(entry->embedded_only && self->shared)) {
            *listed = (ListedName){slice_of(entry->name), entry->ops->is_directory};
            return 1;
        }
    }
    return self->rest ? self->rest->next(self->rest, listed) : 0;
}

static void close_entries(Listing *listing)
{
    EntryListing *self = CONTAINER_OF(listing, EntryListing, listing);
    listing_close(self->rest);
    free(self);
}

Listing *listing_of_entries(const Entry *entries, bool shared, Listing *rest)
{
    EntryListing *self = NEW(EntryListing);
    *self = (EntryListing){{next_entry, close_entries}, entries, shared, rest};
    return &self->listing;
}
