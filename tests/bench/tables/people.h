/* A generated CSV file of people: a random key and seven columns, one of them quoted. */
#pragma once

#include "tests/bench/bench.h"

#define PEOPLE_FILE "people.csv"
#define PEOPLE_COLUMNS "address,age,balance,email,joined,name,plan"

void people_write(size_t count);
