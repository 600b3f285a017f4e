/* What HBase says of a table, in cellfs's terms. A descriptor never changes once decoded. */
#pragma once

#include "engine/hbase/thrift.h"
#include "engine/table.h"

/* Attributes of the tables that cellfs creates. The first is how it knows them. */
#define ATTRIBUTE_FORMAT "cellfs.format"
#define ATTRIBUTE_LAYOUT "cellfs.key_layout"
#define ATTRIBUTE_SPLIT_SIZE "MAX_FILESIZE"
#define DESCRIPTOR_FORMAT "1"

/* HBase's own words for a family, kept so that altering one setting disturbs no other. */
typedef struct FamilyDetail {
    bool new_versions; /* NEW_VERSION_BEHAVIOR: a delete affects only earlier writes */
    Slice attributes;  /* encoded maps, or empty */
    Slice configuration;
} FamilyDetail;

typedef struct Descriptor {
    atomic_size_t references;
    Schema schema;                /* without the marks' family */
    VECTOR(FamilyDetail) details; /* one for each of its families */
    bool has_marks;
    Buffer encoded;   /* the TTableDescriptor, into which the slices point */
    Slice attributes; /* an encoded map, or empty */
} Descriptor;

/* Reads a TTableDescriptor. */
int descriptor_decode(Decoder *in, Descriptor **descriptor);

Descriptor *descriptor_retain(Descriptor *descriptor);
void descriptor_release(Descriptor *descriptor); /* accepts NULL */

/* The table must have the family. */
bool descriptor_has_new_versions(const Descriptor *descriptor, Slice family);

/* Appends the fields of the same TTableDescriptor, with one attribute set. */
void descriptor_encode_with(const Descriptor *descriptor, Slice key, Slice value, Buffer *out);

/* Appends the fields of a TColumnFamilyDescriptor for a new family. */
int family_encode_new(const Family *family, Buffer *out);
void family_encode_marks(Buffer *out);

/* Likewise for `old`, one of the descriptor's families, with other options. */
int family_encode_altered(const Descriptor *descriptor, const Family *old,
                          const FamilyOptions *options, Buffer *out);

/* The value of ATTRIBUTE_LAYOUT. */
void layout_attribute(KeyLayout layout, Buffer *out);
