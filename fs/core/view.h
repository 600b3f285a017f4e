/*
 * Views: path segments of the form `option=value`.
 *
 * A view directory holds nothing but its name. Whoever needs the options, on lookup to check them
 * and on open to use them, reads them all from the path with view_read(); so `now` is the time of
 * the open. A subtree embeds View in a structure of its own, which its options fill in.
 */
#pragma once

#include "engine/scan.h"
#include "fs/core/node.h"
#include "fs/text/times.h"

enum { VIEW_SEGMENT_MAX = 32 };

typedef VECTOR(Slice) SliceList;

/* The options that mean the same everywhere. All zeroes is a view with none. */
typedef struct View {
    TimeContext times; /* tz=, and the time now; set `times.fallback` before reading */
    bool follow;       /* follow=yes */
    bool skip_bad;     /* bad=skip */
    bool pad_short;    /* short=pad */
    Slice encoding;    /* encoding=, with a NUL after it */
    SliceList header;  /* header=A,B */
    VECTOR(char *) decoded;
    VECTOR(Pattern *) patterns;
} View;

typedef struct ViewOption {
    const char *name;
    /* `value` is as in the path, not yet decoded. The common options have been applied. */
    int (*apply)(View *view, Slice value);
    bool repeats; /* may be given more than once */
} ViewOption;

typedef struct ViewGrammar {
    const ViewOption *options; /* ends with a NULL name */
    /* Optional: takes a segment whose option is in no table. `name` is all before the first '='. */
    int (*other)(View *view, Slice name, Slice value);
} ViewGrammar;

static inline bool view_is_segment(Slice name)
{
    return name.len && memchr(name.data, '=', name.len);
}

/* Applies the names of `node` and its ancestors that have NodeOps.is_view. Whether or not it
 * fails, call view_free(). */
int view_read(View *view, const ViewGrammar *grammar, const Node *node);

/* The same for segments from elsewhere, such as the words of a command. */
int view_parse(View *view, const ViewGrammar *grammar, const Tree *tree, const Slice *segments,
               size_t count);

void view_free(View *view);

/* ---- For options. What these return lasts until view_free(), with a NUL after it. ---- */

/* A copy. */
Slice view_keep(View *view, Slice bytes);

/* Decodes every %XX. */
Slice view_decode(View *view, Slice value);

/* Splits at commas, decodes, and appends. An empty value has no items. */
void view_decode_list(View *view, Slice value, SliceList *items);

int view_compile(View *view, Slice source, const Pattern **pattern);

/* For where=: cuts at the first sign of comparison. False if there is none. */
bool view_split_condition(Slice text, Slice *column, Comparison *comparison, Slice *operand);

int view_parse_yes_no(Slice value, bool *yes);

/* For ViewGrammar.other: fails, suggesting the option that was meant. */
int view_refuse_option(const ViewGrammar *grammar, Slice name);
