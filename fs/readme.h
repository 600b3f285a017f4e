/* The text of the README at the root of a mount. */
#pragma once

extern const char readme_text[];
