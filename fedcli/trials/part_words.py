"""The wordings by which a line is cut into parts. Capitals stand for pieces of the line's `outline`."""

import re
from functools import partial

any_case = partial(re.compile, flags=re.IGNORECASE)
SEX = r"(?:fe)?males?|(?:wo)?men|boys|girls"
_SUBJECT = r"(?:(?:in|out)?patient|subject|participant|individual|volunteer)s?"
SENTENCE = re.compile(r"(?<=[\w)%])(?<!e\.g)(?<!i\.e)\. (?=[A-Z])")
NEGATES = re.compile(r"(?i:\b(no|not|non|never|neither|without|free|absen\w+|lack\w*|off|na[iï]ve)\b)|N[ NH]*[CD]")

# An inclusion is cut before a TAIL, unless that WIDENS who is meant. After a term, it must also not be UNSURE of it,
# and have no 'or' that ESCAPES. A later sentence must be a further DEMAND.
TAIL = re.compile(
    r"(,? and|[,;])?( is| was)? (with(out)?|wh(o|om|ich|ose)|that|by|for|in|at|on|of the|due to|between|according|based"
    r"|despite|after|able|willing|(as )?(per|\w+ed (by|with|to|in|for|as|above))|(hav|undergo|present|receiv|requir"
    r"|attend|meet|us|tak|suffer)ing)\b| ?_|(,? and|[,;])(?= (M|aged?\b))|(?<=[WT]) \w+(ed|ing)\b"
    r"|((?<=N)|(?<=years)|(?<=old)|(?<=age))([,;]| and) "
)
WIDENS = any_case(
    rf"\b({SEX}|{_SUBJECT}|adults?|child(ren)?|adolescents?|infants?|controls|those|(and|or) their|anyone|old"
    r"|(?<!gestational )(?<!any )age[ds]?|older|younger|must|should|will|may|can|needs?|required|eligible|allowed|if"
    r"|permitted|unless|except|also|otherwise|however|or (with|who|ha\w+|history|prior|any)|(?-i:OR))\b"
    r"|child.?bearing|reproductive|contracep|menopaus|steril|pregnancy test|partner|sexual"
    r"|\bat (the )?(time of )?(first|initial|diagnosis|onset|birth)|who are now|\bwhen\b"
)
UNSURE = any_case(
    r"susp[ei]c|presum|probabl|possibl|likely|risk (of|for)|famil|relative|exclu|ruled|absen|resolv|recover|\bended"
    r"|stopp|discontinu|\bquit|mother|father|parent|donor|indicat|defined.*[<>≤≥%]|\(or\b|\bnot\b|:"
)
ESCAPES = re.compile(r"\bor\b(?! (N|[iv]+\b|without|[a-d]\b))|/ ?[CD]")
OTHER_LIMIT = re.compile(r"[ ,;(]*(and )?[<>≤≥\d]|.*\(.*\d|.*[,;] ?[<>≤≥]| (without|for) ")  # it is for some only
OWN_AGES = any_case(r"(child|infant|adolescen|pa?ediatric|elderly|teen|girl|boy)\D{0,30}\d|adult\D{0,30}1[0-7]\b")
DEMAND = any_case(rf"(?:(?:the |all )?{_SUBJECT} )?(?:must|should|able|willing) (.*)")
_NARROW = (
    r"(very |locally |clinically )?(mild|moderate|severe|significant|advanced|early(.stage)?|chronic|acute|stable|lean"
    r"|a?symptomatic|primary|essential|idiopathic|refractory|resistant|recurrent|relapsed|persistent|paroxysmal|obese"
    r"|permanent|non-?valvular|metastatic|(un)?resectable|(in)?operable|invasive|(un|well.|poorly.)controlled|untreated"
    r"|(un)?complicated|decompensated|(uni|bi)lateral|definite|healthy|ambulatory|infertile|overweight|surgical"
    r"|singleton|(full.)?term|\w+parous|non.?(pregnant|lactating|smoking)|(pre|peri|post).?menopausal|biopsy.proven"
    r"|stage [\div]+[abc]?( ?(-|to|or) ?[\div]+[abc]?)?|dsm.?(iv|v|4|5)|\w+ologic\w+( confirmed| proven)?)"
)
NARROWS = any_case(rf"(?<![\w-]){_NARROW}((,? (or|and|to|and/or)|,|-to|/)?[ -]?{_NARROW})*,? (?!or\b|and\b)")
TIMED = any_case(r"(day|week|month|year)s?\b(?! (old|of age))|histor|prior|previ|past|time|chron|recur|relap|persis")

# An exclusion that EXCEPTS nothing loses what can be LEFT_OUT: alternatives that records lack, and examples. It is cut
# at each OR. A CLOSED item is a pregnancy, an age or a result. Any other needs the later items to be PLAIN names of an
# ILLNESS or a DRUG like itself, and no unknown word before it. After a word that NESTS, a list is another's.
EXCEPTS = any_case(
    r"\b(unless|except\w*|excluding|other than|apart from|allow\w*|permitted|eligible|acceptable|if|but(?! not limited)"
    r"|only|provided|both|all of|concurrently|simultaneous\w*|together)\b"
)
_NURSING = r"(currently |actively )?(lactati(ng|on|onal)|breast.{0,2}feeding|nursing)( \((lactating|nursing)\))?"
LEFT_OUT = any_case(
    rf"(,? (or|and|and/or)|,| ?/) ?{_NURSING}(?=$|[,;]| (or|wom|fem|pat|sub|at))|{_NURSING}( or| and|,| ?/) ?(?=pregn)"
    r"|((?<=known)|(?<=confirmed)|(?<=documented)|(?<=current)) or (suspected|planned)(?= \w)|suspected or (?=known)"
    r"|(?<=pregnancy) ?\([^)]*(test|hcg)[^)]*\)|((?<=pregnancy)|(?<=pregnant women)),? (as )?(determin|confirm)ed by .*"
    r"|,? \(?(including|such as|especially|e\.g\.)(?!.*(day|week|month|year|that|wh[io]|requir|need|caus|\) \w))\D*$"
)
OR = re.compile(r"[,;]? (?:and/or|or) (?!N)|[,;] (?!N|or )(?:and )?")
OPENER = re.compile(r"^((the|an?|any|all|known|documented|who|that|is|are|ha(s|ve|d)|with|on|taking|using|[WTH]+) )+")
_SPAN = r"(H+ |past |last |pre\w+ |prior )?(N+ ?)?(day|week|month|year)s?"
TIME = re.compile(rf" (within|in|during) (the )?{_SPAN}( (before|prior to|preceding|of) [a-z ]+)?$")
CLOSED = re.compile(r"([WTH]+ |[a-z]+ )*(P+( [WT]+)*|(M+|aged?)[ _]*(level |count )?(of )?N[N ]*(years?)?)")
NEW_START = re.compile(r"([WT]+|those) (who|with) |(is|are|has|have) ")
SHARED = re.compile(r"\band\b|(^|,)M+,|N[^,]* (on|in|for|despite|with|after) |despite|in [WT]")  # by several results
NO_QUALIFIER = re.compile(r"^[WT]|lactat|breast|nursing|plan|intend|allerg")
_JOINS = r"with(out|in)?|wh(o|ich|ose|en)|that|to|for|from|by|in|on|at|of|as|and|due|during|after|despite|including"
NESTS = re.compile(rf"\b({_JOINS}|like|e\.?g|i\.?e|fetal|donor|maternal)\b|:")
PLAIN = re.compile(rf"(?!.*\b({_JOINS}|(requir|need|caus|affect|preclud|prevent|limit)\w+)\b)[^N_:]*( _{3, 7})?")
ILLNESS = re.compile(
    r"([CP]|disease|disorder|illness|condition|syndrome|failure|dysfunction|iciency|impairment|infection|injury|trauma"
    r"|surgery|abuse|tumou?r|cancer|lesion|obstruction|(abnormalit|malignanc)(y|ie)|ia|[eio]sis|itis|pathy|oma|ism|virus|event"
    r"|tension|bleeding|ulcer|inflammation|intervention|implant|device)s?( _+)?$"
)
DRUG = re.compile(
    r"(D|drug|medication|agent|inhibitor|blocker|agonist|therapy|treatment|product|derivative|steroid|iron|lant)s?$"
)
ADJECTIVE = any_case(r"(ic|ive|al|ar)$")  # "diabetic or hypertensive retinopathy"
