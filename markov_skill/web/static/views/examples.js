// The pieces that the editor offers to add. Each fits every starter.

export const EXAMPLES = {
  "Rule: a natural 20 always passes": `[[rule]]
name = "A natural 20 always passes"
when = "result"
if = "natural == 20"
do = "passed = true"`,
  "Rule: the DC rises after round 1": `[[rule]]
name = "It gets harder"
when = "before roll"
if = "round > 1"
do = "dc += 2"`,
  "Rule: a near miss is a success": `[[rule]]
name = "Close enough"
when = "result"
if = "missed and margin >= -1"
do = "passed = true"`,
  "Rule: one reroll, if the players ask": `[[rule]]
name = "A stroke of luck"
when = "after roll"
if = "counted and missed"
ask = "Use the stroke of luck?"
limit = 1
do = "reroll"`,
  "Rule: one check with advantage": `[[rule]]
name = "A moment of clarity"
when = "before roll"
if = "counted"
ask = "Take advantage now?"
typical = "round >= 2"
limit = 1
do = "gain advantage"`,
  "Action: take a breath": `[counters.rested]
per = "character"
max = 1

[[action]]
name = "Take a breath"
roll = false
if = "not rested"
do = "rested = true"
typical = "round == 1 and position == 3"

[[rule]]
name = "A breath gives +2 from then on"
when = "before roll"
if = "rested"
do = "bonus += 2"`,
  "Counter: a blunder that ends it": `[counters.blunders]
start = 0

[[rule]]
name = "A miss by 10 is a blunder"
when = "failure"
if = "margin <= -10"
do = "blunders += 1"

[[ending]]
name = "loss"
if = "blunders >= 1"`,
  "Ending: out of time": `[[ending]]
name = "loss"
when = "round end"
if = "round >= 2"`,
  "Claim: a higher DC is harder": `[[claim]]
text = "A higher DC never helps"
falls = { dc_shift = "-5..5" }`,
  "Claim: the win chance is in a range": `[[claim]]
text = "The party wins about three times in four"
win = "70%..80%"`,
};
