# Every word that the grammar knows, but for medical terms: the kind of piece, then its value, then its phrases.
# "{a|b}" is either, and "{a|}" may be left out. Articles are never written. A phrase stands in one place only.

# The only words that are passed over. Add none that can change who or what is counted.
empty:
  "":
    # Ways of asking, which say nothing of what is asked.
    - >-
      please, {can|could|would} you, {tell|give|show|get} {me|us}, tell, give, show, provide, calculate, compute,
      estimate, determine, report, return, summarize, summarise, describe, display,
      {i|we} {want|need|would like} {to know|to see|}, {want|need} to {know|see}, i'd like {to know|to see|},
      {work|find|figure} out, look up, let me know, do you know, {can|could} {i|we} {get|see|have},
      {give|show|report|present|provide|display|list} {it|them|these|that|results}, please supply, present, considering,
      look like, looking only at, further,
      see {it|that|this}, of your choice, looking at, how much, add, please use, keep, indicate,
      {i am|i'm|we are} interested in, if {so|any}, is it possible to, {what|whats|which} {is|are|was|were|},
      how {high|large|big} {is|was}, {is|are|were|was} there, there {is|are|were|was}, do {we|i|you} {have|see},
      did we {have|see|do|perform}, have we {got|seen|had|done}, we have
    # Asides on presentation: every answer already has its counts, intervals and sites, and covers every period.
    - >-
      break {it|that|this|them} out, separately, feasibility {count|check|},
      {following|these|summary} {statistics|stats}, stats, {in|as} {percent|%|percentage terms}, cumulative,
      by number of {patients|pts|people}, show both, in each group, represented, detail, presented, expressed, shown,
      displayed, listed, estimates, {including|with} {years|quarters|months} with no cases,
      {by|per|at each|for each} {site|hospital}, result {and|} count,
      {with|and} {its|their|} {95 %|} {confidence interval|confidence intervals|ci}, both {numbers|counts},
      respectively
    # The sites' own patients and records, which are all that a study can count.
    - >-
      {is|are} {currently|} followed here, {that|} we {currently|actively|} follow, available, {in|from} db,
      {across|in|at} our {clinics|practices}, with us, within {patient|general|overall|our|} population,
      under observation, {healthcare|health care}, of follow up, {would|} qualify, eligible, our, their, my, its, his,
      her, this, here, {in|across|within|from} {our|this|my|}
      {database|data|dataset|network|records|system|ehr|cohort|practice|hospitals},
      {in|across|among} {our|} {general|whole|entire|overall|total} {patient|} population,
      {in|at} {our|my|this} {hospital|sites|clinic|health system|institution|center|centre|facility|panel},
      currently in {our|} care, in our care
    # That it happened or is on record, as everything counted is. How it was confirmed is not in the data.
    - >-
      appear, appears, occur, occurs, happen, happened, {is|are} {coded|found|noted}, {is|are} present, found {to|},
      arise, became, encountered, resulted, {on|in} {their|} problem list, issued, implanted, placed, drawn, obtained,
      on {record|file}, recorded, documented, known, known to, established, confirmed, reported, observed, noted, coded,
      {is|are|was|were|have been|has been} {performed|done|recorded|documented|observed|made|written|placed|issued},
      performed, done, occurred, occurring, took place, exist, comorbid, coexisting, co existing, underlying,
      {histologically|pathologically|clinically|biopsy} {confirmed|proven}
    # No restriction, as when nothing is said: any code, cause, order, age or sex, and both ends of a range.
    - >-
      whole, entire, ( any {code|codes} ), any code, in any {order|form}, regardless of {order|timing}, at any stage,
      ( all {two|three|four|} ), regardless of which came first, {at|to} {some|any} degree, at all,
      {include|including} all codes, ( all codes included ),
      overall, in total, altogether, any, all, ( all codes ), all cause,
      for any {reason|cause}, {from|of} any cause, of any {kind|type|age|race}, any type of, either {sex|gender},
      of {either|any} {sex|gender}, {of|} both {sexes|genders}, inclusive, ( inclusive )
    # Each person is counted once anyway.
    - >-
      unique, distinct
    # Hedges and stresses, which no record can tell apart.
    - >-
      exactly, widely used, commonly used, generally, usually, commonly, roughly, approximately, typically,
      actually

ask:
  count: >-
    how many, {total|} {number|numbers|count|counts|no .|#|n} of, {total|} {count|counts|number}, count number of, #,
    {need|want} {count|number} of, total, totals, numbers, n, num, how many {times|in total}, size, headcount,
    {cohort|sample} size, size of {cohort|population}
  share: >-
    {proportion|proportions|percentage|percentages|percent|per cent|pct|share|fraction|portion|%}, how often,
    how frequently, perc
  prevalence: >-
    {period|} prevalence {rate|rates|}, prevalences, rate of prevalence, prev, frequency,
    how {common|prevalent|widespread|frequent} {is|are|was|were|}
  commoner: "{more|less} {common|frequent|prevalent}"
  point: point prevalence
  incidence: incidence, incidences
  pace: >-
    incidence {rate|rates|density},
    per {100|1000|10000|100000|1,000|10,000|100,000|100 k} {py|pys|person years|patient years|person yrs|pt yrs}
  rate: rate, rates
  risk: "{absolute|cumulative|} {risk|risks|probability|likelihood}, chance, chances, cumulative incidence, how likely"
  survival: >-
    survival {rate|rates|probability|curve|curves|}, kaplan meier {survival|} {curve|}, km {survival|} {curve|},
    {to|} survive, survived, surviving, {of|} {still|} being alive
  top: >-
    top, rank, commonest, leading, common, most {common|frequent|prescribed|used|prevalent|ordered|performed},
    do we {use|prescribe|give|see} most, {prescribed|used|given|ordered} most {often|commonly|frequently|}, most
    {commonly|frequently|often} {prescribed|used|diagnosed|recorded|performed|ordered|administered|given|dispensed|}
  mean: >-
    {arithmetic|} mean, {on|} average, avg, median, typical, usual, distribution, distributions, distributed, histogram,
    iqr, interquartile range, quartiles, {first|third} quartile, q25, q75, {25|75} th percentile, standard deviation, sd
  extreme: min, max, highest, lowest, longest, shortest, {smallest|largest} value
  table: >-
    table {1|one}, {baseline|patient|clinical|} characteristics {table|}, baseline table, characterize, characterise,
    {baseline|} demographics {and comorbidities|}, demographic {profile|breakdown|characteristics}
  compare: >-
    compare, {vary|differ|differs|difference|different} between, {differ|different} for, comparison, comparing,
    head to head
  absolute: number needed to {treat|harm}, nnt, nnh, risk difference, absolute risk reduction
  ratio: hazard ratio, hazard, rate ratio, relative risk, risk ratio
  trend: >-
    trend, trends, trending, over time, {changed|change|changing} {over time|},
    {increasing|increased|decreasing|decreased}, rising, risen, rise, falling, fallen,
    {going|gone|go|went} {up|down|up or down}, up or down, declining, declined, {growing|grown}, dropped, moved over,
    trended, improved, worsened, or {flat|stable}, shifted, shift, {percentage|percent|%} {difference|growth|increase},
    increase, decrease, evolved, over {years|months},
    {year over year|year on year|year to year|yoy} {percentage|percent|%|} {change|growth|},
    {percentage|percent|%} change, {from|between} {one|} year to {next|year},
    {against|from|versus|vs|compared to|compared with} previous year
  season: >-
    seasonality, seasonal {pattern|patterns|variation|trend|peak|peaks|},
    {winter|summer|spring|autumn} {peak|peaks|spike}, {peak|peaks|higher|rise} in {winter|summer|spring|autumn},
    busiest {month|months}, {concentrated|} in {particular|certain} months
  split: "breakdown, break down, split, broken down, makeup, mix, composition, divided {between|}, ratio of"

measure:
  treatment: >-
    {duration|length} of {treatment|therapy|use|time}, {treatment|therapy} {duration|length}, duration, how long,
    for how {many days|long}, {time|days} on {treatment|therapy|}, {treatment|} period of {use|treatment},
    persistence {on|with|}
  stay: "length of {hospital|inpatient|} stay, lengths of stay, los, {hospital|} stay length, stay {in hospital|}"
  adherence: >-
    {level of|} {medication|} {adherence|compliance} {to|}, pdc, proportion of days covered, ( pdc ), how adherent,
    adhere {to|}, how well
  observed: >-
    {length of|duration of|days of|years of|} {observation|follow up|followup} {time|period|length|},
    {length|days} of enrollment, enrollment {time|length}
  wait: >-
    {time|days|interval|delay|number of days} {to|from|until|between}, 
    how long {does it take|did it take|} {until|to|from}
  supply: "{days|day} supply, days supplied"
  each: "{per|for each} {patient|person|pt|member|child} {per year|}"

option:
  on_treatment: "{while|} on treatment, during treatment, as treated"
  intention_to_treat: "{by|} {intention|intent} to treat, itt"
  crude: unadjusted, unmatched, crude, without matching
  matched: "propensity {score|} matched"
  overlap: "{with|using|} overlap {weights|weighting|weighted}, propensity {score|} weighted"
  target: "{weighted|standardized|standardised} to target {arm|}, {with|using|} {att|smr} {weights|weighting}"
  sensitivity: "{with|and|} sensitivity {analyses|analysis}"
  who2000: >-
    {age|age and sex|age sex|} {standardized|standardised}, {age|age and sex|age sex} adjusted,
    who standard {population|}
  europe2013: "{to|using|} european standard {population|}"
  us2000: "{to|using|} us {2000|} standard {population|}"
  scale: "per {100|1000|10000|100000|1,000|10,000|100,000|100 k} {people|patients|persons|population|}"
  together: at same time, same time, together, concurrently, simultaneously, concomitantly, overlap, overlapping, combo
  also: also, additionally, too, as well

model:
  any: "{multivariable|} regression, predictors, risk factors"
  logistic: "{multivariable|} logistic {regression|model}, {adjusted|} odds {ratio|ratios}"
  cox: "{multivariable|} cox {regression|model|proportional hazards model}"
  poisson: poisson {regression|model}
  linear: "{multivariable|} linear {regression|model}"
  series: self controlled {case series|}, sccs
  interval: "{self controlled|} risk interval {design|analysis|}, scri"
roster:
  covariates: "{after|} {adjusted|adjusting|controlling} for, {with|} {covariates|terms}"
  controls: "{with|} negative {control|controls} {outcomes|}"
associated: {"": associated with}

people:
  "": >-
    patients, patient, pts, pt, people, persons, person, individuals, individual, subjects, subject, those, them, these,
    they, patient group, {patient|} population,
    participants, participant, folks, ppl, anyone, everyone, members,
    {group|cohort} of patients, eligible {pool|patients|pts}, pool, cohort, survivors, sufferers, recipients
  now: user, users, takers
  new: initiators, starters, starts, initiations

trait:
  "sex=female": women, woman, female, females, ladies
  "sex=male": men, man, male, males
  "sex=female age=0-17": girls
  "sex=male age=0-17": boys
  "age=0-17": childhood, children, child, kids, pediatric, paediatric, peds, paeds, minors
  "age=18-": adults, adult
  "age=65-": elderly, seniors, older adults, geriatric, older {people|patients}
  "age=0-0": infants, babies
  "age=13-19": teenage, teenagers, teens
  "age=10-19": adolescents, adolescent
  "age=15-49": "{of|} {reproductive|childbearing|child bearing} age, in their {childbearing|reproductive} years"
  "race=white": white, caucasian
  "race=black": black, african {american|americans}
  "race=asian": asian, asians
  "race=american_indian": "{american indian|american indians|native american|native americans}"
  "race=pacific_islander": pacific {islander|islanders}
  "ethnicity=hispanic": hispanic, hispanics, latino, latinos, latina
  "ethnicity=not_hispanic": non hispanic
  "alive=": "{still|} alive, living, {currently|} active {patients|pts}, currently active"

aux:
  present: have, has, have got, do, does
  be: is, are, be, being, must be, should be
  past: had, did, was, were
  perfect: been
  future: >-
    will, {were|was} then, {go|goes|went} on to, {likely|expected} to, end up, ended up, subsequently, later,
    eventually, then

# The value is the kinds of record that can follow, then when they are meant, then the tense if it can be the main verb.
verb:
  "any state": with, w /, w, having, whose, showing, presenting with, identified {with|as having},
    {in combination|together|along|combined} with
  "any state present": shows, carry
  "any ever": experiencing, getting, sustaining, encountering
  "any ever present": reach, reaches, achieve, achieves, experience, experiences, get, gets
  "any ever past": >-
    went through, experienced, got, gotten, showed, carried, reached, achieved, sustained, suffered, suffered from,
    presented with, completed
  "condition state": suffering from, affected by, living with, {co|} infected with, afflicted {with|by}, infection with
  "condition state present": "{suffer|suffers} {from|}, live with"
  "condition recorded past": "{received|got|were given} diagnosis of"
  "condition recorded": diagnosed {with|}, diagnosed as having, dx with, {dxed|dxd|dx'd} {with|}
  "condition new": "{newly|first|initially} {diagnosed|dx|dxd|dx'd} {with|}"
  "any later": developing, followed by, progressing to
  "any later present": develop, develops, {progress|progresses|convert} to
  "any later past": developed, {progressed|converted} to
  "treatment now": on, despite, taking, using, maintained on, managed with
  "care now": receiving, undergoing
  "treatment now present": take, takes, uses, {stay|remain} on
  "care now present": receive, receives
  "treatment given": >-
    {prescribed|treated} with, prescribed, dispensed, exposed to, given, administered, rx'd, vaccinated with
  "treatment ever": taken
  "care ever": undergone
  "treatment ever past": took, used, made use of, filled, tried
  "care ever past": received, needed, required, billed {for|}, underwent, attended
  "care ever present": undergo, undergoes
  "measurement ever": "{tested|screened|checked} for"
  "treatment new": >-
    {starting|initiating|beginning|commencing} {on|treatment with|therapy with|to take|},
    newly {prescribed|started on|started|on|given|treated with}, first prescribed, {initiation|start} of, new to,
    new starts {of|on}, put on
  "treatment new present": "{start|initiate|begin} {on|taking|}"
  "treatment new past": "{started|initiated|began|begun|commenced} {on|taking|using|treatment with|therapy with|}"
  "drug stop": "{stopping|discontinuing} {taking|}, discontinuation {of|}, {coming|taken} off"
  "drug stop present": "{stop|discontinue|quit} {taking|}, come off"
  "drug stop past": "{stopped|discontinued} {taking|}, came off"
  "drug switch": "{switching|switches} {from|}"
  "drug switch past": "{switched|switch} {from|}, {changed|moved|transitioned} from"

# A verb that names its own event.
event:
  death: die, dies, died, dying, dead, deceased, passed away, death, deaths, mortality, case fatality
  inpatient_visit: >-
    {hospitalized|hospitalised|admitted} {to hospital|}, inpatients, inpts, admission, admissions, admits,
    {hospital|inpatient} {stay|stays}, stays
  discharge: >-
    {hospital|} {discharge|discharges|discharged} {alive|home|},
    {leaving|released from|dismissed from|discharged from|discharge from} hospital {stay|}
  emergency_visit: >-
    {visited|went to|came to|presented to|presenting to|seen in|were seen in|attended}
    {ed|er|a & e|emergency department|emergency
    room}, {ed|er} {volume|volumes}
  readmission: >-
    {hospital|} {readmission|readmissions|readmit|readmits|readmitted|re admission|re admitted} {to hospital|},
    {rehospitalization|rehospitalisation|rehospitalized|rehospitalised},
    {return|returned|come back|came back} to hospital, {admitted|hospitalized|hospitalised} again
  blood_transfusion: transfused
  mechanical_ventilation: ventilated
  visit: visit, visits, appointments, encounter, encounters, presentations
  in_emergency: "in {ed|er|emergency department|emergency room}"
  setting: inpatient, ed, er
  smoking: smoke
  bleeding: bled
  outpatient_visit: follow up {visit|visits}
  revisit: >-
    {ed|er|} {revisit|revisits|bounceback|bouncebacks|bounce backs} {to ed|to er|},
    {ed|er} {return|returns|return visits}, {return|returned} to {ed|er}
  hospital_death: "{in hospital|inpatient|hospital} {mortality|death|deaths}, {die|died|dying|death|deaths} in hospital"

# Words before a term: the kinds of record that can follow, then when they are meant.
mark:
  "any prior": >-
    {prior|previous|past|medical|past medical|personal|lifetime|} history {of|}, hx {of|}, h / o, pmh {of|}, prior,
    previous, previously, earlier, preexisting, pre existing, already, s / p, status post
  "any lifetime": >-
    ever, in {their|} history,
    at least {once|one time}, at any {time|point|time point}, at some point, lifetime, so far,
    to date, {current|present|currently} or {prior|previous|past|previously} {history of|},
    {prior|previous|past} or {current|present}, history or {presence|evidence} of, history of or {current|presence of},
    {current|present} or history of
  "any now": currently, now, right now, still, today, presently, at present, at moment, concomitant, concurrent
  "any active": current, active, ongoing
  "any recent": recent, recently
  "any new": new, incident, new onset, {for|in|} first time, onset of, newly
  "any first": first, first ever, initial, index, earliest
  "any latest": latest, most recent, last
  "any records": >-
    {medical|} {record|records|entries} {of|for|associated with|related to|relating to|that relate to}, occurrences of
  "any cases": "{case|cases|episode|episodes} of"
  "any state": presence of, evidence of
  "measurement high": high, elevated, raised
  "measurement low": low
  "condition records": >-
    {clinical|medical|} {diagnosis|diagnoses|dx} {of|for}, {diagnosis|} {code|codes} for,
    {diagnosis|diagnostic|condition} {records|entries} {of|for|related to}
  "drug records": "{prescription|prescriptions|rx|script|scripts|fill|fills} {of|for}, dose of"
  "treatment state": use of, usage of, intake of, {treatment|therapy} with, exposure to, administration of
  "measurement state": "{level|levels|value|values|result|results} {of|for}"

# Words after a term that say what kind of thing it is. Alone, they point back at one: "after surgery".
noun:
  "condition records": diagnosis, diagnoses, diagnosis {code|codes}
  "condition recorded": dx
  "any records": >-
    code, codes, icd {code|codes}, exposures, {diagnosis|diagnostic} {records|entries}, record, records, entries,
    occurrences, volume, volumes
  "condition state": condition
  "any cases": case, cases, episode, episodes, event, events
  "any new": onset, initiation, start date
  "drug records": prescription, prescriptions, rx, script, scripts, fill, fills, orders
  "drug state": medication, drug, medicine, agents, use, usage, exposure, prescribing, utilization, utilisation
  "treatment state": therapy, treatment, tx, uptake, coverage
  "measurement records": test, tests, testing, measurement, measurements, result, results, reading, readings
  "measurement state": level, levels, value, values, concentration, measured, tested, checked, assessed
  "procedure state": procedure, surgery, surgeries, operation, operations

category:
  condition: >-
    {other|additional|} {medical|health|} {conditions|disorders}, {other|additional|} {diseases|illnesses},
    {medical|health|} {problems|issues}, {other|additional|} {comorbidities|co morbidities|comorbids},
    {other|additional} diagnoses
  drug: other {drugs|medications}, drugs, medications, medicines, meds, comedications, co medications
  procedure: procedures
  drug procedure: treatments, therapies
  measurement: labs, {lab|laboratory|blood} tests

not:
  "": >-
    not, no, never, at no {point|time}, non, negative for, {stayed|remained|stay|remain|} free {of|from}, absence of,
    lacking, lack, lacked, missing, off
without: {"": "without, w / o, w / out, wo"}
naive: {"": "naive, naïve"}
seen: {"": "seen, {is|are|was|were|been} seen"}
reasons: {"": "{reasons|reason|causes} {for|of}"}
progression: {"": "{progression|conversion} {from|of|}, {progress|progressed} from"}
excluding: {"": "excluding, excl, exclude, leaving {aside|out}, not counting, except, other than"}
who: {"": "who, that, whom, where"}
among:
  "": >-
    among, amongst, out of, {found|prevalent} {in|among}, {prescribed|given} to, made by, in case of,
    within {group|cohort|population|subset} of, {coexist|co occur|occur} with, accompany
prep: {"in": "in, across", "of": of, "for": "for, due to, because of, secondary to", "at": "at, at time of"}
regarding: {"": "in terms of, with {respect|regard} to, regarding, on risk of"}
including: {"": "included, include, includes, involved, involve, involving, indicating"}
like: {"": "such as, like, e . g ., e . g, eg, for example", "and": "including, including but not limited to"}
defined: {"": "{as|} {defined|evidenced|indicated} {as|by}, i . e ., ie"}
link:
  and: "and, &, as well as, plus, in addition to"
  or: "or, and / or"
  but: but, yet
  nor: nor
  ",": "{,}"
pair:
  or: "either, {any|one|at least one|one or more} of {following|these|}"
  and: "both, all of"
  nor: "neither, none of"
versus: {"": "versus, vs, vs ., v, against, {compared|comparison} {with|to}, relative to, than"}
more: # whichever way a question leans, its answer is the ratio of the first arm to the second
  "": >-
    {cause|causes|get|associated with|} {more|fewer|less}, {at|carry|associated with|} {higher|lower|greater},
    {more|less} likely to, {increase|raise|reduce|decrease} risk of, safer, better
open: {"": "(, ["}
close: {"": "), ]"}
stop: {"": ". , ?, !, :, —, –, -"}
slash: {"": /}
to: {"": "to, →, into, through, thru, until, till"}

cmp:
  gt: >-
    over, above, {more|greater|higher|longer} than, exceeding, exceeds, exceed, {rise|rises|rose|go|goes|went} above,
    in excess of, >
  lt: "under, below, {less|fewer|lower} than, {fall|falls|fell|drop|drops|dropped|go|goes|went} below, <"
  ge: >-
    at least, at or above, {no|not} less than, minimum {of|}, > =, = >, ≥, > / =,
    {greater than|more than|above|over|>} or {equal to|equal|=}, equal {to|} or {greater than|more than|above|over}
  le: >-
    at most, at or below, {no|not} {more|greater} than, up to, maximum {of|}, < =, = <, ≤, < / =,
    {less than|lower than|below|under|<} or {equal to|equal|=}, equal {to|} or {less than|below|under}
  gt age: older than, {past|passed|beyond} age {of|}
  lt age: younger than
  ge age: older than or equal to, not younger than
onward:
  ge: "+, {or|and} {over|above|more|higher|greater|up|onwards|onward|later}, onwards, onward"
  le: "{or|and} {under|below|less|lower|fewer}"
  ge age: "{or|and} older"
  le age: "{or|and} younger"
between: {"": "between, btwn, b / w, {in|within} range {of|from|}, ranging from"}
from: {"": from}
pressure: {"": "bp, blood pressure, bloodpressure"}
only: {"": "only, just"}
age: {"": "how old, age, aged, turning, ages, {age|ages} of, age {range|bracket} {of|}"}
old: {"": "old, olds, of age, yo, y / o, y . o ., s"}
decade: {"20": "in their {twenties|20 s}", "30": "in their {thirties|30 s}", "40": "in their {forties|40 s}",
  "50": "in their {fifties|50 s}", "60": "in their {sixties|60 s}", "70": "in their {seventies|70 s}",
  "80": "in their {eighties|80 s}", "90": "in their {nineties|90 s}"}
times: {"": "times, x, ×, fold, occasion, occasions, {separate|different} occasions"}
repeat: {"1": once, "2": twice}
normal:
  times_high: "uln, {institutional|} upper {limit|limits} {of normal|of normal range|} {( uln )|}, upper normal limit"
  times_low: "lln, lower {limit|limits} {of normal|of normal range|} {( lln )|}, lower normal limit"
num: {"1": one, "2": two, "3": three, "4": four, "5": five, "6": six, "7": seven, "8": eight, "9": nine, "10": ten,
  "11": eleven, "12": twelve, "15": fifteen, "18": eighteen, "20": twenty, "30": thirty, "40": forty, "50": fifty,
  "60": sixty, "90": ninety, "14": fourteen, "25": twenty five, "65": sixty five, "70": seventy, "75": seventy five,
  "80": eighty}
unit:
  h: hour, hours, hrs, h
  d: day, days, d
  w: week, weeks, wk, wks
  m: month, months, mo, mos, mth, mths
  y: year, years, yr, yrs, y
  decade: decade, decades
  calendar: calendar {year|years}
month: {"1": "january, jan", "2": "february, feb", "3": "march, mar", "4": "april, apr", "5": may, "6": "june, jun",
  "7": "july, jul", "8": "august, aug", "9": "september, sept, sep", "10": "october, oct", "11": "november, nov",
  "12": "december, dec"}
quarter: {"1": q1, "2": q2, "3": q3, "4": q4}
period: {"": "period, timeframe, time frame, window"}
lately: {"1 y": "last {year|yr}", "0 y": "this {year|yr}, year to date, ytd", "1 m": last month, "0 m": this month,
  "1 q": last quarter, "0 q": this quarter}
past:
  "": >-
    in {over|more than}, {in|over|during|within|for|spanning|} past,
    {in|over|during|within|for|spanning} {last|previous|prior|preceding}
within: {"": "within, no later than, w / in, inside, {within|in|during|over} {first|next|following|subsequent|ensuing}"}
tie:
  around: before or after, either side of
  apart: of {each other|one another}, apart
  same day: "{on|} same day {as|}, on {very|} day {of|that}"
  after: after, following, {was|were|is|} preceded by, that followed, post, subsequent to, afterwards
  since: since
  before: before, ahead of, prior to, preceding, pre, leading up to
  while: >-
    while, whilst, during, while also, when, at same time as, during time {that|when|}, {in|during|over} course of,
    at {moment|time|point} {they|when|that}
  as of: as of

unclear:  # these are refused, so that a part of them is not read
  "": "{fall|falls} {in|into|under} each"
apart: {"": "on {different|separate} {dates|days}"}
by:
  "": >-
    {when|} {broken down|stratified|split|grouped|categorized|categorised|separated|segmented|disaggregated|divided}
    {by|according to}, {break down|stratify|split|group|categorize|separate|segment} {it|that|this|this
    data|results|counts|figures|numbers|them|} by, {breakdown|stratify} according to, by, according to, based on, per,
    break {it|that|this|results|them} down by, {with|} {detailed|} breakdown by,
    with {detailed|} breakdown according to, each, every, {in|for|by} {each|every},
    {itemized|tabulated|listed|reported|sorted|detailed} by, one {row|line} per, segmented, broken out by,
    {categorized|broken down|stratified|split} by each, {vary|varies|differ|differs} {by|across|with|among}
stratum:
  sex: "{patient|} {sex|gender}, sexes, genders"
  age: "{patient|different|} age {group|groups|band|bands|category|categories|brackets|interval|intervals}, patient age"
  race: race, racial {group|groups|categories|}
  ethnicity: ethnicity, ethnic {group|groups|categories|}
  year: year of {drug|} {exposure|prescription|admission|visit|procedure|surgery|death|treatment}
  quarter: "{calendar|} quarter"
  code: "{specific|individual|respective} {diagnosis|} {code|codes} {used|}"
  onset: year of {first|} {diagnosis|initiation|onset}, year of first {exposure|use|prescription}, diagnosis year
  follow_up: year {after|since} {diagnosis|initiation|start}, year of follow up, year after starting
ages: {"10": "{decade|decades} of {age|life}, age decade"}
bands: {"": "bands, bucket, buckets, bins, groups, intervals"}
periodic:
  year: "annual, annually, yearly, per annum, year by year, {with|} {annual|yearly} breakdown"
  quarter: "quarterly"
  month: "monthly, month by month"
it: {"": it}
pick: {"": "pick, choose, select {one|}, name one"}
sites: {"": "{in|at|} all {sites|hospitals}"}
whether: {"": "whether {or not|} {they|patient|}"}

# Opens a request for individuals, unless the question also asks for a figure.
list: {"": "list, list of, name, identify, find, export, pull, build, how"}
