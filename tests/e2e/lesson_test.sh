# Lessons, their drawings, the glossary and search, as commands and in the tutor.
. "$ROOT/tests/e2e/screen.sh"

cp -r "$ROOT/tests/cases/marking" course
OPTIONS="--course course"
cat >course/exercises/glossary.md <<'END'
## warp

A group of 32 lanes.

## lane, `__lane`

One place in a warp.
END
cat >course/exercises/loose.md <<'END'
Warps run when a < b && <script> holds.

```steps
The first frame has 2*i + 2*j.
one <1>
---
The second frame.
two <2>
```

A zebra ends the lesson.
END

in_course() { warptutor "$@" --course course; }
draw() { printf 'Text.\n\n```draw\n%s\n```\n' "$1" >course/exercises/loose.md; }

# drawn DATA TEXT...
drawn() {
    draw "$1"
    exits 0 in_course lesson loose
    tr -s ' \n' ' ' <out >flat
    for text in "${@:2}"; do contains flat "$text"; done
}

# refused DATA TEXT
refused() {
    draw "$1"
    exits 1 in_course course check loose
    cat out err >said
    contains said "loose.md:3: draw: "
    contains said "$2"
    exits 0 in_course lesson loose
    contains out "This drawing cannot be shown"
}

test_a_lesson_prints_every_step_as_text_json_and_html() {
    exits 0 in_course lesson loose
    contains out "step 2 of 2"
    contains out "2*i + 2*j"
    contains out "two <2>"
    equal "$(in_course lesson loose --json | jq -r .text)" "$(cat out)"
    equal "$(in_course lesson loose --json | jq -r .markdown)" "$(cat course/exercises/loose.md)"
    exits 0 in_course lesson loose --html
    contains out "<figcaption>The second frame."
    contains out "two &lt;2&gt;"
    lacks out "<script>"
    exits 0 in_course lesson numbers
    contains out "no lesson"
    exits 2 in_course lesson lose
    contains err "did you mean 'loose'"
}

test_each_kind_of_drawing_works_out_its_figures() {
    drawn '{"kind": "grid", "n": 10, "block": 4}' "3 blocks of 4" "2 spare threads"
    drawn '{"kind": "lanes", "cond": "tid < 44", "threads": 96}' "12 true, 20 false" "1 of 3 warps"
    drawn '{"kind": "sectors", "index": ["tid", "2 * tid"]}' "fetches 4 sectors" "8 sectors" "(50%)"
    drawn '{"kind": "banks", "index": ["4 * tid", "5 * tid"]}' "is 4-way" "no conflict"
    drawn '{"kind": "swizzle", "rows": 8, "columns": 8}' "all 8 reads" "no place gets more than 1"
    drawn '{"kind": "tiles", "n": 6, "tile": 2}' "Phase 2" "6 of its 6 products"
    drawn '{"kind": "fragment", "operand": "a"}' "16 x 16 matrix A" "8 values"
    drawn '{"kind": "halo", "n": 12, "tile": 4, "radius": 1}' "6 inputs: 4 of its own" "1 ghost cell"
    local values='"values": [3, 1, 7, 0, 4, 1, 6, 3]'
    drawn "{\"kind\": \"tree\", \"method\": \"sum\", $values}" "3 steps and 7 additions" "step 3 25"
    drawn "{\"kind\": \"tree\", \"method\": \"interleaved-sum\", $values}" "step 1 4 . 7 . 5 . 9 ."
    drawn "{\"kind\": \"tree\", \"method\": \"kogge-stone\", $values}" "3 steps and 17 additions" \
        "result 3 4 11 11 15 16 22 25"
    drawn "{\"kind\": \"tree\", \"method\": \"brent-kung\", $values}" "5 steps and 11 additions" \
        "result 3 4 11 11 15 16 22 25"
}

test_a_bad_drawing_is_named_with_its_line() {
    refused 'grid' "one JSON object"
    refused '{"kind": "pie"}' kind
    refused '{"kind": "grid", "n": 10}' block
    refused '{"kind": "lanes", "cond": "tid <"}' cond
    refused '{"kind": "lanes"}' cond
    refused '{"kind": "sectors", "index": "tid", "bytes": 3}' "1, 2, 4, 8 or 16"
    refused '{"kind": "banks", "index": "tid - 1"}' index
    refused '{"kind": "tree", "method": "sum"}' values
    refused "{\"kind\": \"tree\", \"method\": \"sum\", \"values\": [$(seq -s, 17)]}" values
    refused '{"kind": "halo", "n": 19, "tile": 4, "radius": 4}' columns
}

test_the_manuals_examples_can_be_drawn() {
    grep -oP '`\K\{"kind".*\}(?=`)' "$ROOT/docs/lessons.md" >examples
    equal "$(wc -l <examples)" 9
    while IFS= read -r example; do
        drawn "$example"
        lacks out "cannot be shown"
    done <examples
}

test_a_check_finds_bad_steps_and_glossary_entries() {
    printf '```steps\nOnly a caption.\n```\n' >course/exercises/loose.md
    printf '\n## warp\n\nAgain.\n\n## empty\n' >>course/exercises/glossary.md
    exits 1 in_course course check
    cat out err >said
    contains said "loose.md:1: steps: frame 1 needs a caption, and a drawing"
    contains said '"warp" already has the entry on line 1'
    contains said '"empty" has no text'
}

test_the_glossary_finds_a_term_in_any_of_its_forms() {
    equal "$(in_course glossary)" $'lane\nwarp'
    exits 0 in_course glossary WARPS
    contains out "A group of 32 lanes."
    contains out "First used in: Doubling (loose)"
    equal "$(in_course glossary __lane --json | jq -c '[.term, .forms, .lesson]')" \
        '["lane",["lane","__lane"],null]'
    equal "$(in_course glossary --json | jq '.terms | length')" 2
    exits 2 in_course glossary wrap
    contains err "did you mean 'warp'"
    rm course/exercises/glossary.md
    exits 0 in_course glossary
    contains out "no glossary"
}

test_search_needs_every_word_and_puts_a_terms_entry_first() {
    found() { in_course search "$@" --json | jq -r '[.results[].id] | join(" ")'; }
    equal "$(found what is a warp --count 1)" warp
    equal "$(found zeb warps)" loose
    equal "$(found second frame)" loose
    equal "$(found zebra lanes)" ""
    exits 0 in_course search zebra
    contains out "Doubling  (lesson loose)"
    contains out "A zebra ends the lesson."
    exits 0 in_course search wrap
    contains out "Did you mean 'warp'?"
    exits 2 in_course search warp --count -1
}

test_the_tutor_steps_a_drawing_and_explains_a_term() {
    resume lesson loose
    sees "one <1>"
    lacks screen "two <2>"
    keys Right
    sees "The second frame" "two <2>"
    keys Left
    sees "one <1>"
    click "one <1>"
    sees "two <2>"
    click Warps
    sees "A group of 32 lanes"
    back "A zebra"
    keys t
    sees "A group of 32 lanes"
}

test_the_tutor_opens_a_search_result_at_its_match() {
    resume home loose
    keys /
    type_in "second fra"
    sees Doubling "The second frame"
    keys Enter
    sees "Doubling › Lesson" "two <2>"
}
