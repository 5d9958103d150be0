"""Scales that are lists of words. Labels come to them in lower case, without marks."""

import re

# Each runs from lowest to highest, and a rung is a pattern. A column may use any of the rungs.
_LADDERS = [
    "none|no, very low, low, medium low|lower middle, medium, med, mid, middle, moderate, average, "
    "normal, medium high|upper middle, elevated, high, very high, critical",
    "none, absent, no, minimal, very mild, slight, mild, moderate, moderately severe, marked, "
    "severe, very severe, extreme",
    "never .*not .*|(i )?d(id|o)(nt| not) .+, "
    "never|none of the time|at no time|not at all, never .+, "
    "almost never|hardly ever, very rarely, rarely, seldom|not (very )?often|infrequently, "
    "a little of the time|several days, once in a while, (only )?occasionally, "
    "sometimes|some of (the )?time|some days, less than half (of )?the time, "
    "(about )?half (of )?the time, "
    "more than half (of )?the (time|days)|a good bit of the time, fairly often, often, "
    "frequently|regularly, very (often|frequently), usually|most of (the )?time, "
    "(almost|nearly) always|nearly every day, always|all (of )?the time|every day",
    "not?|not at all|(none|nothing)( at all)?, very little|hardly any, "
    "not (too |very )?much|not (very|really), "
    "(only |just )?a little( bit)?|little|a bit, slightly, (only )?some, somewhat, "
    "moderately|fairly|a (moderate|fair) amount, quite a (bit|lot), much, mostly, very, "
    "a lot( of)?, very much, a great deal, extremely, completely",
    "not at all, to a very (small|little) extent, to a (small|little|limited) extent, "
    "to some extent, to a moderate extent, to a (large|great) extent, "
    "to a very (large|great) extent",
    "terrible|awful, very poor, very bad, poor, bad, far below average, below average, "
    "(only )?fair, ok|okay, neutral|neither good nor \\w+, average, "
    "satisfactory|acceptable|adequate, above average, "
    "far above average, good, very good, great, excellent, outstanding",
    "(no )?definitely (not?|(will|would) not.*), (no )?probably (not?|(will|would) not.*), "
    "maybe|possibly|m(ight|ay) or m(ight|ay) not.*, (yes )?probably( yes| will.*| would.*)?, "
    "(yes )?definitely( yes| will.*| would.*)?",
    "(far|well) below expectations, below expectations, (meets|met) expectations, "
    "(above|exceed(s|ed)) expectations, (far|well) (above|exceed(s|ed)) expectations",
    "not a(n)? \\w+( at all)?, (a )?(minor|small) \\w+, (a )?moderate \\w+, "
    "(a )?(major|serious|big) \\w+",
    "no (formal )?(education|schooling|qualifications?)|none, (primary|elementary)( school)?, "
    "(less than|did not \\w+|some|no) (a )?(high school|hs\\b).*, "
    "(high school|hs\\b|secondary)(?! teacher).*, some (college|university).*, "
    "associates?( degree)?|2 year degree|(junior|community) college, "
    "(bachelors?|undergraduate|college|university|4 year)( degree| graduate| or \\w+)?|tertiary, "
    "masters?( degree)?|(post ?)?graduate( degree| school)?, professional degree, "
    "doctora(te|l)( degree)?|phd",
    "too (little|few|low|small|short), (just |about )+right, too (much|many|high|large|big|long)",
    "not (at all )?important|unimportant, (slightly|somewhat) important, moderately important, "
    "important, very important, (absolutely )?essential|critical",
    "1st, 2nd, 3rd, 4th, 5th",
    "underweight, normal( weight)?|healthy( weight)?, overweight, obese",
    "tiny, very small, extra small, small, medium, large, big, extra large, very large, huge",
    "xxs, xs, s, m, l, xl, xxl, xxxl",
    "beginner, novice, intermediate, advanced, expert",
    "very easy, easy, medium, moderate, hard, difficult, very hard, very difficult",
    "lower class, working class, lower middle class, middle class, upper middle class, upper class",
    "detractors?, passives?, promoters?",
    "bronze, silver, gold, platinum, diamond",
    "zero, none, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
    "first, second, third, fourth, fifth",
    "0, i, ii, iii, iv, v, vi",
]


def _compiled(ladder: str) -> re.Pattern[str]:
    """A pattern with one group for each rung, so that the group that matched is the rank."""
    rungs = (re.sub(r"\((?!\?)", "(?:", rung) for rung in ladder.split(", "))
    return re.compile("|".join(f"({rung})" for rung in rungs))


LADDERS = [_compiled(ladder) for ladder in _LADDERS]
