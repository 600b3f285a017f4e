/* Regular expressions (PCRE2 syntax). A pattern matches anywhere in its subject unless anchored. */
#pragma once

#include "engine/base/slice.h"

typedef struct Pattern Pattern;

int pattern_compile(Slice source, Pattern **pattern);

/* 1 or 0; -EINVAL if the pattern backtracks without bound. Any number of threads may call it. */
int pattern_match(const Pattern *pattern, Slice subject);

Slice pattern_source(const Pattern *pattern);

/* Accepts NULL. */
void pattern_free(Pattern *pattern);
