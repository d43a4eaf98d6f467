// Checking a whole script: the caller's names and settings, the canvas's size, and the result.
#include <fmt/format.h>

#include <algorithm>

#include "engine/language/inputs.h"
#include "engine/language/interpreter.h"
#include "engine/language/parser.h"
#include "engine/language/sample_options.h"

namespace texelscope::language {
namespace {

constexpr Size default_canvas = {512, 512};
constexpr std::size_t usual_traces = 256;

const Statement* first_assignment(const std::vector<Statement>& statements, std::string_view name) {
  const auto found = std::ranges::find_if(statements, [&](const Statement& statement) {
    return statement.verb == Verb::assign && statement.expressions[0].form == Form::name &&
           statement.expressions[0].text == name;
  });
  return found == statements.end() ? nullptr : &*found;
}

bool reads_input(const Expression& expression) {
  return calls(expression, "load") || calls(expression, "live");
}

// One attempt, with one idea of the canvas's size.
class Pass {
 public:
  Pass(Checked& out, const Script& script, const ScriptOptions& options,
       std::optional<Resize> canvas, Room room)
      : script_(script.statements),
        mentioned_(script.names),
        room_(room),
        context_(out, options),
        interpreter_(context_, room) {
    out.traces.reserve(usual_traces);
    out.canvas = canvas ? canvas->size : default_canvas;
    if (canvas)
      context_.canvas_from =
          canvas->stated ? Context::CanvasFrom::statement : Context::CanvasFrom::image;
  }

  void run() {
    read_sampler_options(context_.options.defaults, context_.sampler_defaults);
    read_sampler_options(context_.options.overrides, context_.sampler_overrides);
    define_inputs(true);
    for (const auto& [name, text] : context_.options.settings) apply_setting(name, text);
    try {
      interpreter_.run(script_);
    } catch (const Error& error) {
      Diagnostic diagnostic = error.diagnostic();
      if (!diagnostic.span) diagnostic.span = context_.graph.cursor;
      find_canvas_after_fault();
      throw Error(std::move(diagnostic));
    }
    define_inputs(false);
    interpreter_.variables.publish(context_);
  }

 private:
  template <class Use>
  void with_value(const std::string& name, const std::string& text, Use use) {
    try {
      use(interpreter_.evaluate_setting(parse_expression(text, room_)));
    } catch (const Error& error) {
      throw Error(fmt::format("in {:.60}={:.60}: {}", name, text, error.diagnostic().message),
                  error.diagnostic().hint);
    }
  }

  void read_sampler_options(const SamplerOptions& texts, SamplerValues& values) {
    for (const auto& [name, text] : texts) {
      with_value(name, text, [&](const Value& value) {
        check_option(context_, name, value);
        values[name] = value;
      });
    }
  }

  // Inputs that the script never mentions come last, so they size the canvas only if nothing else
  // does.
  void define_inputs(bool mentioned) {
    std::vector<std::string> names;
    for (const auto& input : context_.options.inputs) names.push_back(input.first);
    for (const auto& tensor : context_.options.tensors) names.push_back(tensor.first);
    for (const auto& name : names) {
      const Statement* assignment = first_assignment(script_, name);
      if (mentioned_.contains(name) != mentioned || interpreter_.globals.contains(name)) continue;
      if (assignment && reads_input(assignment->expressions.back())) continue;
      interpreter_.globals[name] = given_input(context_, name);
      if (!mentioned)
        context_.out.warnings.push_back(
            {fmt::format("the script does not use the input `{}`", name)});
    }
  }

  void apply_setting(const std::string& name, const std::string& text) {
    const bool assigned = first_assignment(script_, name);
    const bool by_number = name.starts_with("param") && !mentioned_.contains(name);
    if (name != "time" && !mentioned_.contains(name)) {
      const auto hint = suggestion(name, std::vector(mentioned_.begin(), mentioned_.end()));
      throw Error(fmt::format("cannot set `{:.60}`: the script has no such name", name),
                  by_number ? "assign the param to a name first" : hint);
    }
    with_value(name, text, [&](const Value& value) {
      if (name == "time" && !assigned) {
        context_.out.time = context_.constant_number(value, "`time`");
      } else {
        (assigned ? interpreter_.settings : interpreter_.globals)[name] = value;
      }
    });
  }

  // The fault may come from a canvas that a later line would have sized differently.
  void find_canvas_after_fault() {
    if (!context_.canvas_used) return;
    Interpreter ahead(context_, room_);
    ahead.globals = interpreter_.globals;
    const auto fault = context_.graph.cursor.begin;
    try {
      for (const auto& statement : script_) {
        if (statement.span.begin <= fault || statement.expressions.empty() ||
            !statement.body.empty())
          continue;
        if (calls(statement.expressions.back(), "size") ||
            reads_input(statement.expressions.back())) {
          ahead.run(std::span(&statement, 1));
        }
      }
      define_inputs(false);
    } catch (const Error&) {
      return;  // the first fault is the one to report
    }
  }

  const std::vector<Statement>& script_;
  const std::set<std::string_view>& mentioned_;
  Room room_;
  Context context_;
  Interpreter interpreter_;
};

}  // namespace

int find_variable(const Checked& checked, const std::string& name) {
  if ((name.empty() || name == "out") && checked.result) return *checked.result;
  const auto why = checked.not_arrays.find(name == "out" ? "" : name);
  if (why != checked.not_arrays.end()) throw Error(why->second);
  if (name.empty())
    throw Error("the script has no result", "assign an array to `out`, or end with an expression");
  std::vector<std::string_view> names;
  for (auto i = std::ssize(checked.variables); i-- > 0;) {
    if (names.emplace_back(checked.variables[i].name) == name) return static_cast<int>(i);
  }
  throw Error(fmt::format("the script assigns no array to `{:.60}`", name),
              suggestion(name, names));
}

Checked check(std::string text, const ScriptOptions& options) {
  ScriptOptions remembering = options;
  std::map<std::pair<std::filesystem::path, int>, Asset> loaded;
  if (options.loader) {
    remembering.loader = [&](const std::filesystem::path& path, int page) {
      const std::pair key(path, page);
      if (!loaded.contains(key)) loaded.emplace(key, options.loader(path, page));
      return loaded.at(key);
    };
  }
  Checked checked;
  with_room([&](Room room) {
    const Script script = parse_script(text, room);
    std::optional<Resize> canvas;
    if (options.size) canvas = {*options.size, true};
    // At most three passes: the default size, the first image's, and the stated one.
    while (true) {
      checked = {.text = text};
      try {
        Pass(checked, script, remembering, canvas, room).run();
        return;
      } catch (const Resize& resize) {
        canvas = resize;
      }
    }
  });
  return checked;
}

}  // namespace texelscope::language
