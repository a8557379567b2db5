// Lets XLA's programs make calls, through its foreign function interface.
#pragma once

namespace segsort::python {

// Handlers for the stages of a program. They have no state: a call's attributes say all, by the names of its fields.
// That of an array field lists its operands.
void* xla_initializer();
void* xla_executor(bool for_host);

}  // namespace segsort::python
