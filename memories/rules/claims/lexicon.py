"""What statements are commonly about: attributes, people, places and sets of alternatives."""

from memories.rules.claims.grammar import classes, synonyms, words

# Attributes that have one value at a time, with their synonyms.
ATTRIBUTES = synonyms(
    """name full_name; home residence; hometown home_town; job occupation profession job_title;
    phone phone_number mobile mobile_number cell_number telephone; email email_address e-mail;
    birthday date_of_birth birth_date; employer; manager boss supervisor; deadline due_date;
    timezone time_zone; colour color; wechat wechat_id; postcode zip_code postal_code; workplace;
    名字 姓名 全名; 住址 家 住处 居住地 家庭住址 住的地方; 老家 家乡 故乡 籍贯; 年龄 年纪 岁数; 电话
    电话号 电话号码 联系电话 手机号 手机号码 联系方式 手机; 生日 出生日期 过生日;
    身高 个子 个头 个头儿;
    邮箱 邮箱地址 电子邮箱 电子邮件 邮件地址; 职业 职位 职务 岗位 工作; 学历 学位 最高学历;
    单位 工作单位 雇主; 工作地 工作地点 上班地点 工作城市 工作的地方 上班的地方; 微信 微信号;
    工资 薪水 薪资; 截止日期 截止时间 期限; 价格 售价 价钱; 负责人 责任人"""
) | {
    noun: noun
    for noun in words(
        """age height weight salary budget limit cap price amount total rate fee discount quota size
        address city country location nationality birthplace spouse major language currency format
        status tier level priority owner assignee contact lead version port branch url domain id
        timeout database framework editor provider method term terms date time number code nickname
        username title role office warehouse headquarters rent school 仓库 办公室 总部 工厂 供应商
        体重 预算 上限 下限 额度 金额 总额 单价 报价 折扣 税率 费用 房租 月薪 年薪 数量 库存 账期
        地址 城市 国籍 出生地 专业 学校 血型 星座 属相 性别 昵称 语言 时区 币种 格式 状态 等级
        优先级 联系人 版本 端口 分支 域名 数据库 框架 方式 日期 时间 地点 编号 号码 账号 税号 抬头
        尺码 颜色 型号 名称"""
    )
}
# "My phone is 555 0100" and "my phone is a Pixel" can both be true.
NUMERIC_ATTRIBUTES = words("phone age height weight 电话 年龄 身高 体重")
# A longer value of these only narrows the shorter one down.
PLACE_ATTRIBUTES = words("home hometown workplace address 住址 老家 工作地 出生地 地址 城市")
# One may have many of these, so a second does not replace the first.
COLLECTIONS = words(
    """hobby hobbies interest interests goal goals dream passion friend friends skill allergy note
    fact memory item task idea issue problem order
    order_number order_id invoice_number contract_number
    ticket_number ticket_id tracking_number 兴趣 目标 梦想 特长 优点 缺点 问题 任务 记录 之一
    合同编号 合同号 订单号 订单编号 发票号 工单号 单号"""
)
PEOPLE = synonyms(
    """mother mom mum; father dad; child kid; children kids; 孩子 小孩;
    妈妈 母亲 妈 老妈; 爸爸 父亲 爸 老爸; 妻子 老婆 太太; 丈夫 老公;
    上司 上级; 下属 手下 部下; 哥哥 哥; 姐姐 姐; 弟弟 弟; 妹妹 妹; 女朋友 女友; 男朋友 男友"""
) | {
    person: person
    for person in words(
        """wife husband partner girlfriend boyfriend son daughter baby sister brother aunt
        uncle cousin niece nephew grandmother grandfather parents friend colleague coworker neighbor
        neighbour roommate manager boss client customer dog cat
        儿子 女儿 爱人 父母 爷爷 奶奶 外公 外婆 姥姥 姥爷 叔叔 婶婶 伯伯 伯母 舅舅 舅妈 姑姑
        姑妈 姑父 阿姨 姨妈 姨父 表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟 堂妹 侄子 侄女 外甥 外甥女 孙子
        孙女 嫂子 姐夫 岳父 岳母 公公 婆婆 朋友 同学 同事 室友 邻居 老板 领导 客户 猫 狗
        表嫂 堂嫂 妹夫 弟媳 儿媳 女婿 小姨 大伯 闺蜜 发小 房东 导师 徒弟"""
    )
}
# "My friend" need not be the same one twice.
ACQUAINTANCES = words("friend colleague coworker neighbor neighbour cousin 朋友 同学 同事 邻居")
SURNAMES = frozenset("王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭小老阿")
# The last word, or character, of a job title.
OCCUPATIONS = words(
    """engineer developer programmer designer architect analyst scientist researcher manager
    director consultant accountant lawyer teacher professor student doctor nurse dentist surgeon
    pharmacist therapist chef cook waiter waitress driver pilot mechanic electrician plumber farmer
    carpenter journalist editor officer assistant clerk cashier salesperson banker ceo cto cfo
    writer artist musician actor actress singer photographer librarian receptionist secretary vet
    veterinarian bartender barista baker barber hairdresser firefighter paramedic soldier janitor
    technician salesman realtor attorney paralegal physician psychologist recruiter welder worker
    师 员 长 官 工 工人 医生 护士 教授 学生 经理 总监 主管 主任 总裁 助理 秘书 顾问 会计 出纳 销售
    记者 编辑 翻译 导演 导游 司机 警察 军人 农民 保安 专家 作家 画家 学家 教练 运营 客服 前台
    代表 主播 主编 主厨 主席 主持人 经纪人 合伙人 创始人 技工 学徒 师傅 大夫 中医 保姆 保洁 模特
    歌手 骑手 学者 工作者 艺术家 音乐家 企业家 商人 干部 民警 交警 店主 老板 研发 开发 测试 行政"""
)
DEGREES = synonyms(
    """小学; 初中; 高中; 中专; 大专 专科 大学专科; 本科 学士 大学本科; 硕士 硕士研究生;
    博士 博士研究生; 研究生"""
)
REGIONS = words(
    """河北 山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 广东 海南 四川 贵州
    云南 陕西 甘肃 青海 台湾 内蒙古 广西 西藏 宁夏 新疆 中国 美国 英国 日本 韩国 德国 法国"""
)
PLACES = REGIONS | words(
    """北京 上海 天津 重庆 香港 澳门 广州 深圳 杭州 南京 苏州 成都 武汉 西安 长沙 郑州 济南 青岛
    合肥 福州 厦门 南昌 昆明 贵阳 南宁 海口 沈阳 大连 长春 哈尔滨 石家庄 太原 兰州 宁波 无锡 东莞
    佛山 珠海 温州 台北 东京 首尔 新加坡 伦敦 巴黎 柏林 纽约 悉尼"""
)
ORGANIZATIONS = words(
    """google microsoft amazon apple meta inc ltd llc corp team department sales marketing support
    engineering finance
    公司 集团 银行 医院 大学 学院 学校 中心 所 局 厂 店 院 社 部 组"""
)

# Of these, even liking one rules out liking another.
OPPOSITES = classes(
    """length: short brief concise terse long detailed verbose 简短 简洁 简要 详细 详尽 冗长;
    tone: formal informal casual 正式 随意 口语化; theme: dark light 深色 浅色;
    indent: tabs spaces tab 空格 制表符; seat: window aisle 靠窗 靠过道"""
)
ALTERNATIVES = OPPOSITES | classes(
    """channel: email post mail fax phone sms text slack whatsapp wechat courier 邮件 邮寄 快递 传真
    电话 短信 微信 钉钉 飞书; meal: vegetarian vegan pescatarian; drink: tea coffee 茶 咖啡;
    weekday: monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays
    thursdays fridays saturdays sundays 周一 周二 周三 周四 周五 周六 周日 星期一 星期二 星期三
    星期四 星期五 星期六 星期日; daytime: morning afternoon evening mornings afternoons evenings
    早上 上午 中午 下午 晚上; frequency: hourly daily weekly monthly quarterly annually yearly 每天
    每周 每月 每季度 每年 按周 按月 按季度 按年; tongue: english chinese french german spanish
    japanese korean 中文 英文 英语 日语 日文 法语 德语; hue: red blue green yellow black white grey
    gray purple pink silver 红色 蓝色 绿色 黄色 黑色 白色 灰色; marriage: single married divorced
    engaged widowed 单身 已婚 未婚 离异; switch: enabled disabled 开启 关闭 启用 禁用; state: open
    closed pending resolved cancelled active inactive; money: usd eur gbp cny jpy;
    scale: metric imperial celsius fahrenheit; filetype: pdf csv excel xlsx docx json xml yaml
    markdown html;
    payment: cash card credit_card cheque paypal bank_transfer 现金 支付宝 信用卡 转账;
    invoice: 专票 普票 专用发票 普通发票; plan: free basic standard pro premium enterprise;
    rank: gold platinum bronze; transport: train plane bus car bike 高铁 飞机 地铁 公交;
    carrier: dhl ups fedex 顺丰 圆通 中通; forge: github gitlab bitbucket;
    tracker: jira linear trello asana; store: postgresql postgres mysql mariadb sqlite mongodb
    oracle; installer: npm yarn pnpm bun; packager: pip poetry uv conda;
    tester: pytest unittest jest vitest mocha; frontend: react vue angular svelte;
    backend: django flask fastapi rails; cloud: aws azure gcp 阿里云 腾讯云;
    ide: vim neovim emacs vscode vs_code pycharm; system: windows macos linux;
    handset: iphone android; syntax: python java javascript typescript rust golang ruby kotlin"""
)
MONTHS = words(
    "january february march april may june july august september october november december"
)
UNITS = synonyms(
    """cm 厘米 公分 centimetres centimeters; kg 公斤 千克 kilos kilograms; km 公里 千米; 米; 斤; 吨;
    usd $ dollar dollars 美元 美金; eur € euro euros 欧元; gbp £; cny 元 块 块钱 人民币 rmb yuan;
    % percent; 岁 周岁; years_old year_old; second seconds; minute minutes; hour hours; day days;
    week weeks; month months; year years; pm; am; ms; mb; gb; 秒; 分钟; 小时 个小时; 天; 周; 个月;
    月; 点; 折; 次; 个; 只; 件; 台; 人; 箱; 辆"""
)
# Comments on a thing rather than its value: any number of them can be true at once.
REMARKS = words(
    """very so too quite pretty always often being about like good great bad nice fine amazing
    awesome beautiful cute fun important hard easy difficult busy slow fast big small old new broken
    tight high low wrong ready full empty comfortable reliable expensive cheap cool terrible awful
    很 挺 太 真 特别 非常 比较 不错 有点"""
)
# Listed only so that their characters are not taken for the words above.
COMPOUNDS = words(
    """会员 党员 成员 家长 未来 不锈钢 不同 无锡 别墅 有限 过敏 通过 超过 过程 了解 为了 会议 请假
    请求 开会 例会 周会 晨会 年会 今年 员工 国家 大家 最喜欢 最爱 第 应用 费用 信用 现有 所有
    instead_of gave_up given_up 改由 改从 发票 出发 发现"""
)
