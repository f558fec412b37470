"""The wordings by which a line is cut into parts. Capitals stand for pieces of the line's `outline`."""

import re
from functools import partial

_any_case = partial(re.compile, flags=re.IGNORECASE)
SEX = r"(?:fe)?males?|(?:wo)?men|boys|girls"
_SUBJECTS = r"(?:(?:in|out)?patient|subject|participant|individual|volunteer)s?"
SUBJECT = _any_case(rf"(?<!of )(?<!from )\b{_SUBJECTS}\b")
SENTENCE = re.compile(r"(?<=[\w)%])(?<!e\.g)(?<!i\.e)\. (?=[A-Z])")
NEGATES = re.compile(r"(?i:\b(no|not|non|never|neither|without|free|absen\w+|lack\w*|off|na[iï]ve)\b)|N[ NH]*[CD]")

# Inclusions. With a word that WIDENS, the rest could admit other people, or make the start a mere condition.
DEMAND = _any_case(rf"(?:(?:the |all )?{_SUBJECTS} )?(?:must|should|able|willing) (.*)")
WIDENS = _any_case(
    rf"\b({SEX}|{_SUBJECTS}|adults?|child(ren)?|adolescents?|infants?|controls|those|their|anyone|age[ds]?|old|older|younger|must|should|will|may|can|needs?|required|eligible|allowed|permitted|unless|except|if|also|otherwise|however|or (with|who|ha\w+|history|prior|any)|(?-i:OR))\b"
    r"|child.?bearing|reproductive|contracep|menopaus|steril|pregnancy test|partner|sexual"
)
UNSURE = _any_case(r"susp[ei]c|presum|probabl|possibl|likely|risk (of|for)|famil|relative|exclu|ruled|absen|defined.*[<>≤≥%]|\(or\b|\bnot\b|:")
ESCAPES = re.compile(r"\bor\b(?! (N|[iv]+\b|without|[a-d]\b))|/ ?[CD]")
NOT_ALL = re.compile(r"\b(or|no|not|without|of|for|in)\b(?! (N|age))")
TAIL = re.compile(
    r"(,? and|[,;])? (with(out)?|wh(o|om|ich|ose)|that|as|by|for|in|at|on|of the|due to|according|based|defined|despite|after|able|willing|(schedul|diagnos|admitt|referr|confirm|document|treat|plann|verifi|assess|follow)ed|(hav|undergo|present|receiv|requir|attend|meet|us|tak|suffer)ing)\b| ?_|(,? and|[,;])(?= (M|aged?\b))"
)
LIMIT = re.compile(r"(?:^|[,;] (?:and )?| and | with |(?<=W) )((?:an? )?(?:M+|aged?\b)[ _:]*(?:of |between )?N[N ]*(?:years?|old|of age| )*?)(?=$|[,;]| and | with | who | undergoing | scheduled )")
OTHER_LIMIT = re.compile(r"[ ,;(]*(and )?[<>≤≥N]|.*\(.*\d|.*[,;] ?[<>≤≥]")
_ADJECTIVE = (
    r"(very |locally |clinically )?(mild|moderate|severe|significant|advanced|early|chronic|acute|stable|a?symptomatic|primary|essential|idiopathic|refractory|resistant|recurrent|relapsed|persistent|paroxysmal|permanent|non-?valvular|metastatic|(un)?resectable|(in)?operable|invasive|(un|well.|poorly.|inadequately )controlled|untreated|(un)?complicated|decompensated|(uni|bi)lateral|definite|healthy|ambulatory|infertile|overweight|obese|surgical|singleton|(full.)?term|(nulli|primi|multi)parous|non.?(pregnant|lactating|smoking)|(pre|post).?menopausal|consecutive|stage [\div]+[abc]?(.[\div]+[abc]?)?|dsm.?(iv|v|4|5)(.tr)?|(histo|cyto|patho|radio|histopatho)logic(al|ally)?( confirmed| proven| documented)?)"
)
NARROWS = _any_case(rf"(?<![\w-]){_ADJECTIVE}((,? (or|and|to|and/or)|,|-to|/)?[ -]?{_ADJECTIVE})*,? (?!or\b|and\b)")
TIMED = _any_case(r"\b((day|week|month|year)s?\b(?! (old|of age))|histor|prior|previous|past|before|after|since|ever|chronic|recurr|relaps|persist|stable)")
NO_RESULT = re.compile(r"M(?![^N]*N)")

# Exclusions. What is UNRECORDED is an alternative that can be taken out of the middle of a line.
EXCEPTS = _any_case(r"\b(unless|except\w*|exclu[ds]ing|other than|apart from|allow\w*|permitted|eligible|acceptable|if|but|only|provided|both|all of)\b")
_NURSING = r"(currently |actively )?(lactati(ng|on|onal)|breast.{0,2}feeding|nursing)( \((lactating|nursing)\))?"
_DOUBTED = r"suspected|suspicion of|planned|anticipated"
UNRECORDED = _any_case(rf"(,? (or|and|and/or)|,| ?/) ?{_NURSING}(?=$|[,;]| (or|wom|fem|pat|sub|at))|(?<!not ){_NURSING}( or| and|,| ?/) ?(?=pregn)| or ({_DOUBTED})(?= \w)(?<!pregnancy or planned)|\b(suspected|planned) or (?=known|confirmed|documented|prior|previous|current)")
OR = re.compile(r"[,;]? (?:and/or|or) (?!N)|[,;] (?!N)(?:and )?")
OPENER = re.compile(r"^(?:(?:the|an?|any|all|known|documented|who|that|is|are|has|have|had|with|on|taking|using|receiving|W+|T+|H+) )+")
TIME = re.compile(r" (?:within|in|during) (?:the )?(?:H+ |past |last |previous |prior |preceding )?(?:N+ ?)?(?:day|week|month|year)s?(?: (?:before|prior to|of) [a-z ]+)?$")
CLOSED = re.compile(r"([WTH]+ |[a-z]+ )*(P+( [WT]+)*|(M+|aged?)[ _]*(of )?N[N ]*(years?)?)")
_JOINS = r"with(out|in)?|wh(o|ich|ose|en)|that|to|for|from|by|in|on|at|of|as|and|due|during|after|despite|including|like|e\.?g|i\.?e"
NESTS = re.compile(rf"\b({_JOINS})\b|:")
PLAIN = re.compile(rf"(?!.*\b({_JOINS}|requir\w+|need\w+|caus\w+|affect\w+|preclud\w+|prevent\w+)\b)[^N_:/]*")
QUALIFIES = _any_case(r"\b(\w+(ed|ant|ent|ble|ive|ous|ing|ly|ary|ory)|long|regular|heavy|terminal|stage|late|new|low|severe|major|mild|moderate|acute|chronic|symptomatic|systemic|oral|poor|high|family|other|congenital|(uni|bi)lateral)\b")
ILLNESS = re.compile(r"([CP]|disease|disorder|illness|condition|syndrome|failure|dysfunction|insufficiency|impairment|deficiency|infection|injury|trauma|surgery|abuse|tumou?r|cancer|lesion|obstruction|abnormalit(y|ie)|ia|[io]sis|itis|pathy|oma|ism)s?$")
DRUG = re.compile(r"(D|drug|medication|agent|inhibitor|blocker|agonist|therapy|treatment)s?$")
ADJECTIVE = _any_case(r"(ic|ive|al|ar)$")
