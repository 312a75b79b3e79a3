#include "speeds.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>

#include "card.hpp"
#include "shipped_cards.hpp"
#include "text.hpp"

namespace emu {
namespace {

constexpr size_t most_file_bytes = 1 << 16;

std::string_view trimmed(std::string_view text) {
  constexpr const char* blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

class CardFile {
 public:
  explicit CardFile(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    if (mentions(text, {"\0", 1})) object("it must be saved as UTF-8");
    for (int number = 1; !text.empty(); ++number) {
      const size_t end = std::min(text.find('\n'), text.size());
      const std::string_view line = trimmed(text.substr(0, std::min(end, text.find('#'))));
      text.remove_prefix(std::min(end + 1, text.size()));
      const size_t equals = line.find('=');
      if (line.empty()) continue;
      if (equals == std::string_view::npos ||
          !values_.emplace(trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1)))
               .second)
        object(format("line %d must be `key = value`, with a key of its own", number));
    }
  }

  [[nodiscard]] bool has(const char* key) const { return values_.contains(key); }

  std::string_view take(const char* key) {
    auto entry = values_.extract(key);
    if (!entry) object(format("it lacks `%s`", key));
    return entry ? entry.mapped() : "";
  }

  template <class Number>
  void take(const char* key, Number& to, double least, double most) {
    const std::string_view text = take(key);
    double value = 0;
    const bool is_number = std::from_chars(text.begin(), text.end(), value).ptr == text.end();
    if (is_number && !text.empty() && value >= least && value <= most)
      to = static_cast<Number>(value);
    else
      object(format("`%s` must be a number from %g to %g", key, least, most));
  }

  void object(const std::string& why) {
    if (objection_.empty()) objection_ = why;
  }

  std::string objection() {
    for (const auto& [key, value] : values_) object("`" + key + "` is no key of a card");
    return objection_;
  }

 private:
  std::map<std::string, std::string_view> values_;
  std::string objection_;
};

}  // namespace

std::string read_card(std::string_view text) {
  CardFile file(text);
  if (file.take("version") != "1") file.object("this release reads only `version = 1`");
  const std::string name(file.take("name"));
  if (name.empty() || name.size() >= sizeof speeds.name)
    file.object("`name` must be 1 to 63 bytes");
  std::snprintf(speeds.name, sizeof speeds.name, "%s", name.c_str());
  file.take("multiprocessors", card.multiprocessors, 1, 1024);
  file.take("threads", card.threads, most_block_threads, 4096);
  file.take("blocks", card.blocks, 1, 64);
  file.take("shared_bytes", card.shared_bytes, 1 << 16, 1 << 18);
  file.take("l2_bytes", card.l2_bytes, 1 << 16, 1 << 30);
  file.take("clock_khz", card.clock_khz, 1e4, 1e8);
  file.take("memory_clock_khz", card.memory_clock_khz, 0, 1e8);
  file.take("memory_bus_bits", card.memory_bus_bits, 0, 1e6);
#define EMU_TAKE(name) file.take(#name, speeds.name, mentions(#name, "_us") ? 0 : 1e-4, 1e5);
  EMU_SPEEDS(EMU_TAKE)
#undef EMU_TAKE
  if (file.has("mapping_us")) file.take("mapping_us", speeds.mapping_us, 0, 1e5);
  return file.objection();
}

void choose_card(const char* name) {
  std::string text;
  for (const auto& [shipped, shipped_text] : shipped_cards)
    if (shipped == name) text = shipped_text;
  if (text.empty()) {
    FILE* file = std::fopen(name, "r");
    if (!file) give_up("the card must be h100, h200 or a card's file, not '%s'", name);
    text.resize(most_file_bytes + 1);
    text.resize(std::fread(text.data(), 1, text.size(), file));
    std::fclose(file);
  }
  const std::string objection =
      text.size() > most_file_bytes ? "it is over 64 KB" : read_card(text);
  if (!objection.empty()) give_up("%s is not a card's file: %s", name, objection.c_str());
}

}  // namespace emu
