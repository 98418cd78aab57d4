#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "absl/strings/str_cat.h"
#include "estimator_core/cel/program.h"

namespace plimsoll::internal::cel {
namespace {

// "true", "false", or what went wrong and why. The variable `unknown` is not modelled.
std::string OutcomeOf(absl::string_view source) {
  const Environment environment = {.variables = {{"unknown", Type()}}};
  const absl::StatusOr<Program> program = Program::Compile(source, environment);
  if (!program.ok()) {
    return absl::StrCat(absl::IsUnimplemented(program.status()) ? "left out: " : "refused: ",
                        program.status().message());
  }
  const Value value = program->Run({Value::NotModelled("unknown")});
  if (value.is(Kind::kBool)) return value.as_bool() ? "true" : "false";
  if (!value.failed()) return std::string(value.type_name());
  return absl::StrCat(value.is(Kind::kError) ? "error: " : "not modelled: ", value.text());
}

void ExpectTrue(std::initializer_list<absl::string_view> sources) {
  for (const absl::string_view source : sources) EXPECT_EQ(OutcomeOf(source), "true") << source;
}

// Each outcome starts with the text beside its source.
void ExpectOutcomes(std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& [source, want] : cases)
    EXPECT_THAT(OutcomeOf(source), testing::StartsWith(want)) << source.substr(0, 200);
}

std::string Repeated(absl::string_view text, int times) {
  std::string result;
  while (times-- > 0) absl::StrAppend(&result, text);
  return result;
}

// Binds x to `first`, then `times` times to `next`, which may use x.
std::string Rebound(absl::string_view first, absl::string_view next, int times,
                    absl::string_view body) {
  return absl::StrCat("cel.bind(x, ", first, ", ",
                      Repeated(absl::StrCat("cel.bind(x, ", next, ", "), times), body,
                      Repeated(")", times + 1));
}

TEST(CelTest, ReadsLiterals) {
  ExpectTrue({
      "0x1F == 31 && 0x1Fu == 31U && 007 == 7",
      "-9223372036854775808 == -9223372036854775807 - 1",
      ".25 == 25e-2 && 1.5E+2 == 150.0",
      R"('\x41\101\u0041\U00000041' == "AAAA")",
      R"(size('\xe9') == 1 && size(b'\xe9') == 1 && size(b'é') == 2)",
      R"(r'\d' == '\\d' && bR'\n' == b'\\n')",
      "'''it's\r\nlong''' == \"it's\\nlong\"",
      "[1, 2,] == [1, 2] // a comment\n && {'a': null,}.a == null",
  });
}

TEST(CelTest, FollowsTheRulesOfOperators) {
  ExpectTrue({
      "2 + 3 * 4 - 10 / 3 % 2 == 13",
      "-7 / 2 == -3 && -7 % 2 == -1 && 7u / 2u == 3u",
      "1.0 / 0.0 > 1e308 && 0.0 / 0.0 != 0.0 / 0.0",
      "true || false && false",
      "(false ? 1 : true ? 2 : 3) == 2",
      "-1 < 0u && 2u > 1.5 && 18446744073709551615u > 9223372036854775807",
      "dyn(3) == 3.0 && dyn(3u) == 3 && dyn('3') != 3",
      "'gpu' < 'mig' && b'a' <= b'a' && false < true",
      "'a' + 'b' == 'ab' && [1] + [2] == [1, 2]",
      "2 in [1, 2] && !(3 in [1, 2]) && 'a' in {'a': 1}",
      "{1: 'a', 2: 'b'} == {2: 'b', 1: 'a'} && {1: 'a'} != {1: 'b'} && {1: 'a'}[dyn(1u)] == 'a'",
  });
}

TEST(CelTest, FailsWhereKubernetesDoes) {
  ExpectOutcomes({
      {"9223372036854775807 + 1", "error: integer overflow"},
      {"-(-9223372036854775808)", "error: integer overflow"},
      {"-9223372036854775808 % -1", "error: integer overflow"},
      {"0u - 1u", "error: integer overflow"},
      {"18446744073709551615u * 18446744073709551615u", "error: integer overflow"},
      {"1 % 0", "error: division by zero"},
      {"0.0 / 0.0 < 1.0", "error: NaN"},
      {"dyn('1') < 2", "error: < does not take (string, int)"},
      {"[1][1]", "error: the index is outside"},
      {"{'a': 1}.b", "error: no such key: \"b\""},
      {"dyn(1) ? 1 : 2", "error: expected bool"},
      {"dyn(1).all(x, true)", "error: expected list or map"},
      {"int(' 1')", "error: cannot convert"},
      {"int(1e19)", "error: the number is out of range"},
      {"uint(-1)", "error: the number is out of range"},
      {"string(b'\\xc0\\x80')", "error: cannot convert"},
      {"'abc'.substring(2, 1)", "error: the position"},
      {"'a'.matches('(' + '')", "error: \"(\" is not a regular expression"},
      {"optional.none().value()", "error: the optional has no value"},
      {"[].min()", "error: an empty list"},
      {"[1, 2].transformMapEntry(i, v, {0: v})", "error: two entries"},
  });
}

TEST(CelTest, DropsAFailureOnlyIfTheRestDecides) {
  ExpectOutcomes({
      {"1 / 0 > 0 || true", "true"},
      {"1 / 0 > 0 && false", "false"},
      {"1 / 0 > 0 || false", "error"},
      {"true && 1 / 0 > 0", "error"},
      {"true ? true : 1 / 0 > 0", "true"},
      {"[0, 1].exists(x, 1 / x == 1)", "true"},
      {"[0, 1].all(x, 1 / x == 2)", "false"},
      {"[0, 1].all(x, 1 / x == 1)", "error"},
      {"[1, 0].exists_one(x, 1 / x == 1)", "error"},
      {"cel.bind(x, 1 / 0, true)", "true"},
      {"optional.of(true).orValue(1 / 0 > 0)", "true"},
      {"unknown || true", "true"},
      {"unknown && true", "not modelled"},
      {"1 / 0 > 0 || unknown", "not modelled"},
      {"unknown || 1 / 0 > 0", "not modelled"},
      {"unknown != 1", "not modelled"},
  });
}

TEST(CelTest, ExpandsMacros) {
  ExpectTrue({
      "has({'a': 1}.a) && !has({'a': 1}.b)",
      "[].all(x, false) && ![].exists(x, true)",
      "[1, 2].exists_one(x, x > 1) && ![1, 2].exists_one(x, x > 0)",
      "[1, 2, 3].filter(x, x != 2) == [1, 3]",
      "[1, 2].map(x, x * x) == [1, 4] && [1, 2].map(x, x > 1, -x) == [-2]",
      "{'a': 1}.all(k, k == 'a') && {'a': 1}.all(k, v, k == 'a' && v == 1)",
      "[5, 6].existsOne(i, v, i == 1 && v == 6)",
      "[5, 6].transformList(i, v, i > 0, i + v) == [7]",
      "{'a': 1}.transformMap(k, v, v + 1) == {'a': 2}",
      "{'a': 1}.transformMapEntry(k, v, {v: k}) == {1: 'a'}",
      "cel.bind(x, 2, cel.bind(x, x * x, x) + x) == 6",
      "[[1], [2]].all(x, x.all(x, x > 0))",
  });
}

TEST(CelTest, HasOptionals) {
  ExpectTrue({
      "{'a': 1}.?a.value() == 1 && {'a': 1}.?b.orValue(7) == 7",
      "[1][?0].hasValue() && ![1][?1].hasValue()",
      "{'a': {'b': 1}}.?x.b == optional.none() && {'a': {'b': 1}}.?a.b == optional.of(1)",
      "!has({'a': {'b': 1}}.?x.b) && !dyn(1).?x.hasValue()",
      "optional.none().or(optional.of(2)).value() == 2",
      "[?optional.none(), ?optional.of(1)] == [1] && {?'a': optional.none()} == {}",
      "optional.of(1).optMap(x, x + 1).optFlatMap(x, [7, 8, 9][?x]).value() == 9",
  });
}

TEST(CelTest, HasTheLibraries) {
  ExpectTrue({
      "int('-12') == -12 && int(-2.9) == -2 && uint('7') == 7u && double('1e2') == 100.0",
      "string(1.5) + string(2u) + string(true) + string(1e6) == '1.52true1e+06'",
      "bool('True') && bytes('a') == b'a' && type(1) == int && type([]) != map",
      "'A100'.lowerAscii() == 'a100' && 'é1a'.upperAscii() == 'é1A'",
      "'H100'.contains('10') && 'H100'.startsWith('H') && !'H100'.endsWith('H')",
      "'größe'.size() == 5 && 'größe'.charAt(3) == 'ß' && 'größe'.substring(2, 4) == 'öß'",
      "'éaéa'.indexOf('a') == 1 && 'éaéa'.indexOf('a', 2) == 3 && 'éaéa'.lastIndexOf('é') == 2",
      "'1g.5gb.'.split('.') == ['1g', '5gb', ''] && 'a,b,c'.split(',', 2) == ['a', 'b,c']",
      "'éa'.split('') == ['é', 'a'] && ''.split('') == [] && ''.split(',') == ['']",
      "'aaa'.replace('a', 'b', 2) == 'bba' && 'éa'.replace('', '-') == '-é-a-'",
      "['a', 'b'].join('/') == 'a/b' && ' \\u00a0a\\n'.trim() == 'a'",
      R"(strings.quote('a"\n') == r'"a\"\n"')",
      "'NVIDIA A100'.matches('[AH]100') && !matches('A1000', '^A100$')",
      "'1g.10gb'.find('[0-9]+gb') == '10gb' && 'x'.find('y') == ''",
      "'1g.10gb'.findAll('[0-9]+') == ['1', '10'] && 'aaa'.findAll('a', 2) == ['a', 'a']",
      "'baéa'.findAll('a*') == ['', 'a', 'a']",
      "[1, 1, 2].isSorted() && !['b', 'a'].isSorted()",
      "[2, 3, 1].min() == 1 && [2, 3, 1].max() == 3 && [0.5, 1.0].sum() == 1.5",
      "[4, 5, 4].indexOf(4) == 0 && [4, 5, 4].lastIndexOf(4) == 2 && [4].indexOf(5) == -1",
      "sets.contains([1, 2], [2]) && !sets.contains([2], [1, 2])",
      "sets.equivalent([1, 2, 2], [2, 1]) && !sets.equivalent([1, 2], [1])",
      "sets.intersects([1, 2], [2, 3]) && !sets.intersects([1], [])",
  });
}

TEST(CelTest, TellsWhatIsWrongFromWhatIsLeftOut) {
  ExpectOutcomes({
      {"", "refused: syntax error at the end"},
      {"1 = 1", "refused: syntax error at \"= 1\""},
      {"(true", "refused: expected )"},
      {"'open", "refused: syntax error"},
      {"'\\ud800'", "refused: syntax error"},
      {"'\xff'", "refused: the expression is not UTF-8"},
      {"9223372036854775808", "refused: int out of range"},
      {"gpu", "refused: there is no variable gpu"},
      {"[1].all(x, true) && x", "refused: there is no variable x"},
      {"'a'.toLower()", "refused: there is no function .toLower()"},
      {"1 == 1.0", "refused: == does not take (int, double)"},
      {"[1, 'a']", "refused: expected int but found string"},
      {"1 && true", "refused: expected bool"},
      {"has(unknown['a'])", "refused: has() takes a field"},
      {"[1].all(1, true)", "refused: all() needs a name"},
      {"'a'.matches('(')", "refused: \"(\" is not a regular expression"},
      {"isIP('::1') && gpu", "refused: there is no variable gpu"},
      {"isIP('::1')", "left out: isIP()"},
      {"duration('1s') > duration('0s')", "left out: duration()"},
      {"'%d'.format([1, 'a'])", "left out: format()"},
      {"format.uuid().validate('a').hasValue()", "left out: validate()"},
      {"[2, 1].sortBy(x, x)", "left out: sortBy()"},
      {"google.protobuf.Duration{seconds: 1}", "left out: message literals"},
      {"'a'.matches('(?<name>a)')", "left out: the pattern"},
      {"{1: 1, 1: 2}", "not modelled: a map that repeats a key"},
  });
}

TEST(CelTest, KeepsToItsLimits) {
  const std::string hundred = absl::StrCat("[", Repeated("0, ", 100), "]");
  const std::string text = absl::StrCat("'", Repeated("a", 4000), "'");
  ExpectOutcomes({
      {"true" + Repeated(" ", 10'236), "true"},
      {"true" + Repeated(" ", 10'237), "refused: longer than 10240 bytes"},
      {Repeated("false||", 1400) + "true", "true"},
      {Repeated("(", 200) + "true" + Repeated(")", 200), "true"},
      {Repeated("(", 5000) + "true" + Repeated(")", 5000), "left out: nesting"},
      {Repeated("1+", 5000) + "1", "left out: nesting"},
      {Rebound(hundred, "", 0, "x.all(a, x.all(b, true))"), "true"},
      // Each search costs 160,000, and `||` cannot drop the error.
      {Rebound(text, "", 0, "[1, 2, 3, 4, 5, 6].all(i, x.contains(x))"), "true"},
      {Rebound(text, "", 0, "[1, 2, 3, 4, 5, 6, 7].all(i, x.contains(x)) || true"),
       "error: the cost limit"},
      {Rebound("b'ab'", "x + x", 60, "x == x"), "error: the cost limit"},
      // Kubernetes' tally misses these.
      {Rebound("[1]", "[x, x]", 60, "x == x"), "not modelled: an evaluation"},
      {Rebound(text, "", 0, "x.replace('a', 'bc').size() == 8000"), "true"},
      {Rebound(text, "", 0, "x.replace('a', x.replace('a', x))"), "not modelled: an evaluation"},
  });
}

}  // namespace
}  // namespace plimsoll::internal::cel
