// Filling the four panes. Each links to the one before it, and inherits that line's links.
#include "engine/inspect/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "engine/cuda/nvrtc.h"
#include "engine/inspect/device_code.h"
#include "engine/inspect/disassemble.h"
#include "engine/inspect/ptx.h"
#include "engine/inspect/text.h"
#include "engine/language/lexer.h"

namespace texelscope::inspect {
namespace {

using Lines = std::vector<ListingLine>;

constexpr std::string_view cuda_keywords =
    " __global__ __launch_bounds__ __restrict__ auto bool const constexpr double extern float for"
    " if include int namespace pragma return using void ";

// Adds text, which may hold line breaks, to the last line.
void append(Lines& lines, std::string_view text, Style style) {
  for (std::size_t begin = 0; begin <= text.size();) {
    const auto end = std::min(text.find('\n', begin), text.size());
    if (lines.empty() || begin > 0) lines.emplace_back();
    auto piece = text.substr(begin, end - begin);
    if (piece.ends_with('\r')) piece.remove_suffix(1);
    begin = end + 1;
    if (piece.empty()) continue;
    auto& runs = lines.back().runs;
    if (runs.empty() || runs.back().style != style) runs.push_back({{}, style});
    runs.back().text += piece;
  }
}

void number_lines(Lines& lines, Pane pane) {
  if (!lines.empty() && lines.back().runs.empty()) lines.pop_back();
  for (int i = 0; i < std::ssize(lines); ++i) lines[i].from[pane] = i;
}

Lines script_lines(std::string_view text) {
  Lines lines;
  std::size_t done = 0;
  for (const auto& token : language::tokenize(text)) {
    using enum language::TokenKind;
    append(lines, text.substr(done, token.span.begin - done), Style::plain);
    append(lines, text.substr(token.span.begin, token.span.end - token.span.begin),
           token.kind == comment   ? Style::comment
           : token.kind == keyword ? Style::keyword
           : token.kind == number  ? Style::number
           : token.kind == string  ? Style::string
                                   : Style::plain);
    done = token.span.end;
  }
  number_lines(lines, script_pane);
  return lines;
}

Style style_of(const ptx::Token& token, Pane pane, bool opens_statement) {
  switch (token.kind) {
    case ptx::TokenKind::comment: return Style::comment;
    case ptx::TokenKind::string: return Style::string;
    case ptx::TokenKind::number: return Style::number;
    case ptx::TokenKind::reg: return Style::reg;
    case ptx::TokenKind::directive: return pane == cuda_pane ? Style::plain : Style::string;
    case ptx::TokenKind::word: break;
    default: return Style::plain;
  }
  if (pane == cuda_pane)
    return cuda_keywords.contains(fmt::format(" {} ", token.text)) ? Style::keyword : Style::plain;
  const auto digits = token.text.find_first_not_of("URP");
  if (pane == sass_pane && digits > 0 && digits < token.text.size() &&
      std::string_view("0123456789ZT").contains(token.text[digits])) {
    return Style::reg;
  }
  return opens_statement ? Style::keyword : Style::plain;
}

Lines code_lines(const std::vector<ptx::Token>& tokens, Pane pane) {
  Lines lines;
  bool opens_statement = true;  // a line's first word, past any guard, is its opcode
  for (const auto& token : tokens) {
    const Style style = style_of(token, pane, opens_statement);
    append(lines, token.text, style);
    if (token.kind == ptx::TokenKind::newline) opens_statement = true;
    if (style == Style::keyword || token.kind == ptx::TokenKind::directive) opens_statement = false;
  }
  number_lines(lines, pane);
  return lines;
}

// `origin` is a line of the pane before.
void link(Listing& listing, Pane pane, int line, int origin) {
  const Lines& before = listing.panes[pane - 1];
  if (origin < 0 || origin >= std::ssize(before)) return;
  std::copy_n(before[origin].from.begin(), pane, listing.panes[pane][line].from.begin());
}

// Returns the source to compile.
std::string add_cuda(Listing& listing, const DeviceCode& code, std::string_view script) {
  cuda::Lines lines;
  for (const auto& header : code.headers) lines.push_back({fmt::format("#include \"{}\"", header)});
  if (lines.empty()) lines.push_back({"#include \"kernels/prelude.h\""});
  lines.emplace_back();
  lines.insert(lines.end(), code.lines.begin(), code.lines.end());
  std::string source;
  for (const auto& line : lines) source += line.text + '\n';
  Lines& pane = listing.panes[cuda_pane] = code_lines(ptx::tokenize(source), cuda_pane);
  const LineIndex index(script);
  for (int i = 0, kernel = 0; i < std::ssize(pane); ++i) {
    if (lines[i].span) link(listing, cuda_pane, i, index.line_at(lines[i].span->begin));
    if (lines[i].text.starts_with("extern")) kernel = i;
    if (lines[i].text == "}") pane[kernel].fold_end = i;
  }
  return source;
}

// The CUDA line of each kernel's parameters, by their names in PTX.
std::map<std::string, int, std::less<>> parameter_lines(const Lines& cuda, const DeviceCode& code) {
  std::map<std::string, int, std::less<>> found;
  int line = 0;
  for (const auto& kernel : code.kernels) {
    for (const auto* entry : {&kernel.main, kernel.finish ? &*kernel.finish : nullptr}) {
      if (!entry) continue;
      while (!cuda.at(line).text().ends_with(" " + entry->name + "(")) ++line;
      for (std::size_t i = 0; i < entry->parameters.size(); ++i)
        found.emplace(fmt::format("{}_param_{}", entry->name, i), ++line);
    }
  }
  return found;
}

void add_ptx(Listing& listing, const DeviceCode& code, const std::string& text) {
  const ptx::Module module = ptx::parse(text);
  Lines& pane = listing.panes[ptx_pane] = code_lines(module.tokens, ptx_pane);
  const auto parameters = parameter_lines(listing.panes[cuda_pane], code);
  std::string main_file;
  for (const auto& statement : module.statements) {
    if (statement.name == ".file" && module.text_of(statement).contains(cuda::source_name))
      main_file = module.tokens_of(statement).at(1).text;
  }
  for (auto& line : pane) line.bookkeeping = line.text().find_first_not_of(" \t") == text.npos;

  // A `.loc` in an inlined function names only its caller, whose own `.loc` came earlier.
  std::map<ptx::Location, int> outermost;
  int current = -1;
  for (const auto& statement : module.statements) {
    const int first = module.tokens[statement.begin].line;
    const int last = module.tokens[statement.end - 1].line;
    if (statement.kind <= ptx::Statement::Kind::initializer && last > first)
      pane[first].fold_end = std::max(pane[first].fold_end, last);
    if (statement.kind == ptx::Statement::Kind::function) current = -1;
    if (const auto directive = module.line_directive(statement)) {
      const ptx::Location place = directive->inlined_at.value_or(directive->at);
      const auto known = directive->inlined_at ? outermost.find(place) : outermost.end();
      current = fmt::to_string(place.file) == main_file ? place.line - 1
                : known != outermost.end()              ? known->second
                                                        : -1;
      outermost[directive->at] = current;
      pane[first].bookkeeping = true;
    } else if (statement.kind == ptx::Statement::Kind::section) {
      for (int line = first; line <= last; ++line) pane[line].bookkeeping = true;
    } else if (statement.kind == ptx::Statement::Kind::instruction) {
      for (int line = first; line <= last; ++line) link(listing, ptx_pane, line, current);
    }
  }
  for (const auto& token : module.tokens) {
    const auto found =
        token.kind == ptx::TokenKind::word ? parameters.find(token.text) : parameters.end();
    if (found != parameters.end()) link(listing, ptx_pane, token.line, found->second);
  }
}

int number_at(std::string_view text) {
  int number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

void add_sass(Listing& listing, std::string_view raw) {
  std::string text;
  std::vector<int> origins;
  std::vector<int> starts;  // of functions
  int current = -1;
  for (const auto line : lines_of(raw)) {
    if (line.contains("//## File")) {
      current = number_at(line.substr(line.rfind(' ') + 1)) - 1;
      continue;
    }
    if (line.starts_with("//---")) {
      starts.push_back(static_cast<int>(origins.size()));
      current = -1;
    }
    // Instructions start with their address. The padding after the last came from no source.
    const auto address = line.find("*/");
    origins.push_back(address != line.npos && !line.ends_with("NOP;") ? current : -1);
    if (address == line.npos) {
      text.append(line) += '\n';
    } else {
      const auto begin = line.find("/*");
      const auto code = std::min(line.find_first_not_of(' ', address + 2), line.size());
      text += fmt::format("{} {}\n", line.substr(begin, address + 2 - begin), line.substr(code));
    }
  }
  Lines& pane = listing.panes[sass_pane] = code_lines(ptx::tokenize(text), sass_pane);
  for (int i = 0; i < std::ssize(pane); ++i) {
    link(listing, sass_pane, i, origins[i]);
    pane[i].bookkeeping = pane[i].runs.empty();
  }
  starts.push_back(static_cast<int>(pane.size()));
  for (std::size_t i = 1; i < starts.size(); ++i) pane[starts[i - 1]].fold_end = starts[i] - 1;
}

std::vector<Resources> read_resources(std::string_view log) {
  std::vector<Resources> kernels;
  bool own = false;  // else the figures are those of a function that the kernel calls
  for (const auto line : lines_of(log)) {
    if (line.contains("Compiling entry function")) {
      const auto name = line.substr(line.find('\'') + 1);
      kernels.push_back({std::string(name.substr(0, name.find('\'')))});
    }
    if (kernels.empty()) continue;
    Resources& kernel = kernels.back();
    if (line.contains("Function properties for")) own = line.ends_with(" " + kernel.kernel);
    const auto before = [&](std::string_view words) {
      const auto end = line.find(words);
      return end == line.npos ? 0 : number_at(line.substr(line.rfind(' ', end - 1) + 1));
    };
    kernel.registers += before(" registers");
    kernel.shared += before(" bytes smem");
    kernel.spill_stores += before(" bytes spill stores");
    kernel.spill_loads += before(" bytes spill loads");
    if (own) kernel.stack += before(" bytes stack frame");
  }
  return kernels;
}

}  // namespace

std::string ListingLine::text() const {
  std::string joined;
  for (const auto& run : runs) joined += run.text;
  return joined;
}

std::string Resources::summary() const {
  return fmt::format(
      "{} registers, {}, {}{}", registers,
      spill_stores + spill_loads == 0
          ? "no spills"
          : fmt::format("spills of {} bytes stored and {} loaded", spill_stores, spill_loads),
      shared == 0 ? "no shared memory" : fmt::format("{} bytes of shared memory", shared),
      stack == 0 ? "" : fmt::format(", {} bytes of stack", stack));
}

std::vector<int> Listing::linked(Pane selected, int line, Pane pane) const {
  std::vector<int> lines;
  if (pane < selected && panes[selected][line].from[pane] >= 0)
    lines.push_back(panes[selected][line].from[pane]);
  for (int i = 0; pane >= selected && i < std::ssize(panes[pane]); ++i) {
    if (panes[pane][i].from[selected] == line) lines.push_back(i);
  }
  return lines;
}

std::string Listing::text(Pane pane) const {
  std::string joined;
  for (const auto& line : panes[pane]) joined += line.text() + '\n';
  return joined;
}

Listing make_listing(const Program& program, const Output& output, const ListingOptions& options,
                     const std::stop_token& stop) {
  const DeviceCode code = device_code(program, output, Numbers::arguments);
  Listing listing{options.architecture};
  listing.panes[script_pane] = script_lines(program.text());
  const auto source = add_cuda(listing, code, program.text());
  const auto compiled = cuda::compile(source, {options.architecture, true}, stop);
  add_ptx(listing, code, compiled.ptx);
  listing.kernels = read_resources(compiled.log);
  std::ranges::sort(listing.kernels, {}, [&](const Resources& resources) {
    return source.find(" " + resources.kernel + "(");
  });
  try {
    const auto own = options.tools / "nvdisasm";
    if (options.sass)
      add_sass(listing,
               disassemble(std::filesystem::exists(own) ? own : own.filename(), compiled.cubin));
  } catch (const Error& error) {
    listing.sass_problem = error.what();
  }
  return listing;
}

}  // namespace texelscope::inspect
