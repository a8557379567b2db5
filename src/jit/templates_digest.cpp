#include "blob/digest.h"
#include "blob/fields.h"
#include "jit/templates.h"
#include "os/threads.h"

namespace segsort {

const std::string& digest_of_templates() {
  const os::NoFork no_fork;                                 // a static is made under a lock
  static const std::string& digest = *new std::string([] {  // outlives any thread
    FieldWriter source;
    for (const backend::SourceFile& file : templates()) {
      source.text(file.name);
      source.text(file.text);
    }
    return digest_of(source.bytes());
  }());
  return digest;
}

}  // namespace segsort
